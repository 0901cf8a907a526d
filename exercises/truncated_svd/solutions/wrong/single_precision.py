"""Factorises in float32 when it solves."""

import numpy as np

FINDING = "unstable"


def tsvd_solve(A, b, rtol):
    U, s, Vt = np.linalg.svd(A.astype(np.float32), full_matrices=False)
    k = numerical_rank(A, rtol)
    return Vt[:k].T @ (U[:, :k].T @ b / s[:k])
