"""Returns a column of shape (n, 1)."""

import numpy as np
from scipy.linalg import solve_triangular

FINDING = "wrong-result"


def ridge_qr(A, b, lam):
    if lam < 0:
        raise ValueError("lam must not be negative")
    m, n = A.shape
    Q, R = np.linalg.qr(np.vstack([A, np.sqrt(lam) * np.eye(n)]))
    return solve_triangular(R, Q[:m].T @ b[:, None])
