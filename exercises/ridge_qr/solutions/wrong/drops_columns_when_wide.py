"""Fits only as many coefficients as there are rows, and leaves the others at 0."""

import numpy as np
from scipy.linalg import solve_triangular

FINDING = "wrong-result"


def ridge_qr(A, b, lam):
    if lam < 0:
        raise ValueError("lam must not be negative")
    m, n = A.shape
    k = min(m, n)
    Q, R = np.linalg.qr(np.vstack([A[:, :k], np.sqrt(lam) * np.eye(k)]))
    return np.concatenate([solve_triangular(R, Q[:m].T @ b), np.zeros(n - k)])
