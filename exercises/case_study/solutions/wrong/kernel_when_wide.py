"""Turns to the rows' Gram matrix when there are few points."""

import numpy as np

FINDING = "normal-equations"


def ridge(V, y, lam):
    m, n = V.shape
    if m < n:
        return V.T @ np.linalg.solve(V @ V.T + lam * np.eye(m), y)
    return np.linalg.lstsq(np.vstack([V, lam**0.5 * np.eye(n)]), np.pad(y, (0, n)), rcond=None)[0]
