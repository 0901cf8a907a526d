"""Stacks lam times the identity under A."""

import numpy as np
from scipy.linalg import solve_triangular

FINDING = "wrong-result"
NEAR_MISS = (
    "Your results are exactly those of using lam where its square root belongs: the extra rows get squared,"
    " so the penalty becomes lam²."
)


def ridge_qr(A, b, lam):
    if lam < 0:
        raise ValueError("lam must not be negative")
    m, n = A.shape
    Q, R = np.linalg.qr(np.vstack([A, lam * np.eye(n)]))
    return solve_triangular(R, Q[:m].T @ b)
