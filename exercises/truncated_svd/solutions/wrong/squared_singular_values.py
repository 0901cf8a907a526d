"""Applies rtol to the squares of the singular values."""

import numpy as np

FINDING = "wrong-result"
NEAR_MISS = "Your results are exactly those of applying rtol to the squares of the singular values."


def numerical_rank(A, rtol):
    s = np.linalg.svd(A, compute_uv=False)
    return np.sum(s**2 > rtol * s[0] ** 2)


def tsvd_solve(A, b, rtol):
    U, s, Vt = np.linalg.svd(A, full_matrices=False)
    k = numerical_rank(A, rtol)
    return Vt[:k].T @ (U[:, :k].T @ b / s[:k])
