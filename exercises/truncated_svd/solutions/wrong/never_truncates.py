"""Ignores rtol when it solves."""

import numpy as np

FINDING = "wrong-result"


def tsvd_solve(A, b, rtol):
    U, s, Vt = np.linalg.svd(A, full_matrices=False)
    kept = s > 0
    return Vt[kept].T @ (U[:, kept].T @ b / s[kept])
