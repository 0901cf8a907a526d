"""Uses QR, but on the matrix of the normal equations."""

import numpy as np
from scipy.linalg import solve_triangular

FINDING = "normal-equations"


def ridge_qr(A, b, lam):
    if lam < 0:
        raise ValueError("lam must not be negative")
    Q, R = np.linalg.qr(np.einsum("ki,kj->ij", A, A) + lam * np.eye(A.shape[1]))
    return solve_triangular(R, Q.T @ (A.T @ b))
