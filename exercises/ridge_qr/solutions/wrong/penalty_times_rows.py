"""Weighs the penalty against the mean squared error."""

import numpy as np
from scipy.linalg import solve_triangular

FINDING = "wrong-result"
NEAR_MISS = (
    "Your results are exactly those of adding the penalty to the mean of the squared errors; here it is "
    "added to their sum."
)


def ridge_qr(A, b, lam):
    if lam < 0:
        raise ValueError("lam must not be negative")
    m, n = A.shape
    Q, R = np.linalg.qr(np.vstack([A, np.sqrt(m * lam) * np.eye(n)]))
    return solve_triangular(R, Q[:m].T @ b)
