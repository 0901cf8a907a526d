"""Turns to the Gram matrix of the rows only where there are ten times as many columns."""

import numpy as np

FINDING = "normal-equations"


def ridge_qr(A, b, lam):
    if lam < 0:
        raise ValueError("lam must not be negative")
    m, n = A.shape
    if n >= 10 * m:
        return A.T @ np.linalg.solve(A @ A.T + lam * np.eye(m), b)
    Q, R = np.linalg.qr(np.vstack([A, np.sqrt(lam) * np.eye(n)]))
    return np.linalg.solve(R, Q[:m].T @ b)
