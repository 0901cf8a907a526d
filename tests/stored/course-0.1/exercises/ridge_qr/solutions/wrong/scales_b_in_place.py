"""Rescales the caller's b before solving."""

import numpy as np
from scipy.linalg import solve_triangular

FINDING = "mutates-input"


def ridge_qr(A, b, lam):
    if lam < 0:
        raise ValueError("lam must not be negative")
    m, n = A.shape
    scale = 1 + np.linalg.norm(b)
    b /= scale
    Q, R = np.linalg.qr(np.vstack([A, np.sqrt(lam) * np.eye(n)]))
    return scale * solve_triangular(R, Q[:m].T @ b)
