"""Classical Gram-Schmidt, whose Q is far from orthogonal when the columns are nearly parallel."""

import numpy as np
from scipy.linalg import solve_triangular

FINDING = "unstable"


def ridge_qr(A, b, lam):
    if lam < 0:
        raise ValueError("lam must not be negative")
    m, n = A.shape
    stacked = np.vstack([A, np.sqrt(lam) * np.eye(n)])
    Q, R = np.zeros((m + n, n)), np.zeros((n, n))
    for j in range(n):
        R[:j, j] = Q[:, :j].T @ stacked[:, j]
        rest = stacked[:, j] - Q[:, :j] @ R[:j, j]
        R[j, j] = np.linalg.norm(rest)
        Q[:, j] = rest / R[j, j]
    return solve_triangular(R, Q[:m].T @ b)
