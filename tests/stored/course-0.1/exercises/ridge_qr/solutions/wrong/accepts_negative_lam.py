"""Treats a negative lam as 0 and raises no ValueError."""

import numpy as np
from scipy.linalg import solve_triangular

FINDING = "wrong-result"


def ridge_qr(A, b, lam):
    m, n = A.shape
    Q, R = np.linalg.qr(np.vstack([A, np.sqrt(max(lam, 0)) * np.eye(n)]))
    return solve_triangular(R, Q[:m].T @ b)
