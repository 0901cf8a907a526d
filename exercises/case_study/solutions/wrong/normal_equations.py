"""Solves the normal equations."""

import numpy as np

FINDING = "normal-equations"


def ridge(V, y, lam):
    return np.linalg.solve(V.T @ V + lam * np.eye(V.shape[1]), V.T @ y)
