"""Accurate everywhere, but takes the normal equations when the problem looks well conditioned."""

import numpy as np
from scipy.linalg import solve_triangular

FINDING = "normal-equations"


def ridge_qr(A, b, lam):
    if lam < 0:
        raise ValueError("lam must not be negative")
    m, n = A.shape
    Q, R = np.linalg.qr(np.vstack([A, np.sqrt(lam) * np.eye(n)]))
    if np.linalg.norm(R) * np.linalg.norm(np.linalg.inv(R)) < 100:
        return np.linalg.solve(A.T @ A + lam * np.eye(n), A.T @ b)
    return solve_triangular(R, Q[:m].T @ b)
