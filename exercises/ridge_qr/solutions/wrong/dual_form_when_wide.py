"""Uses QR for a tall A, and the small Gram matrix of the rows for a wide one."""

import numpy as np
from scipy.linalg import solve_triangular

FINDING = "normal-equations"


def ridge_qr(A, b, lam):
    if lam < 0:
        raise ValueError("lam must not be negative")
    m, n = A.shape
    if m < n:
        return A.T @ np.linalg.solve(A @ A.T + lam * np.eye(m), b)
    Q, R = np.linalg.qr(np.vstack([A, np.sqrt(lam) * np.eye(n)]))
    return solve_triangular(R, Q[:m].T @ b)
