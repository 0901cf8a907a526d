"""Compares the singular values with rtol itself."""

import numpy as np

FINDING = "wrong-result"
NEAR_MISS = (
    "Your results are exactly those of comparing the singular values with rtol itself instead of rtol times"
    " the largest."
)


def numerical_rank(A, rtol):
    return np.sum(np.linalg.svd(A, compute_uv=False) > rtol)


def tsvd_solve(A, b, rtol):
    U, s, Vt = np.linalg.svd(A, full_matrices=False)
    kept = s > rtol
    return Vt[kept].T @ (U[:, kept].T @ b / s[kept])
