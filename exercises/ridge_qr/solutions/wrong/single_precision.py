"""Factorises in float32."""

import numpy as np
from scipy.linalg import solve_triangular

FINDING = "unstable"


def ridge_qr(A, b, lam):
    if lam < 0:
        raise ValueError("lam must not be negative")
    m, n = A.shape
    Q, R = np.linalg.qr(np.vstack([A, np.sqrt(lam) * np.eye(n)]).astype(np.float32))
    return solve_triangular(R, Q[:m].T @ b)
