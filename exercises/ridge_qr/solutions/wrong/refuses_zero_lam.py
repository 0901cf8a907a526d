"""Raises ValueError for lam = 0 as well."""

import numpy as np
from scipy.linalg import solve_triangular

FINDING = "error"


def ridge_qr(A, b, lam):
    if lam <= 0:
        raise ValueError("lam must be positive")
    m, n = A.shape
    Q, R = np.linalg.qr(np.vstack([A, np.sqrt(lam) * np.eye(n)]))
    return solve_triangular(R, Q[:m].T @ b)
