"""The truncated SVD: solve along the directions that the data determine, and drop the rest."""

import numpy as np


def numerical_rank(A, rtol):
    """How many singular values are strictly above rtol times the largest."""
    s = np.linalg.svd(A, compute_uv=False)
    return int(np.sum(s > rtol * s[0]))


def tsvd_solve(A, b, rtol):
    """The least-squares solution from those directions alone."""
    U, s, Vt = np.linalg.svd(A, full_matrices=False)
    kept = s > rtol * s[0]
    return Vt[kept].T @ (U[:, kept].T @ b / s[kept])
