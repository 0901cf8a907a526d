"""Ridge regression by QR: the penalty becomes extra rows of an ordinary least-squares problem."""

import numpy as np
from scipy.linalg import solve_triangular


def ridge_qr(A, b, lam):
    """The x that minimises ||Ax - b||^2 + lam ||x||^2."""
    if lam < 0:
        raise ValueError("lam must not be negative")
    n = A.shape[1]
    stacked = np.vstack([A, np.sqrt(lam) * np.eye(n)])
    target = np.concatenate([b, np.zeros(n)])
    Q, R = np.linalg.qr(stacked)
    return solve_triangular(R, Q.T @ target)
