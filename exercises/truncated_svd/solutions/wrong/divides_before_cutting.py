"""Masks after dividing, so that a singular value of 0 gives NaN."""

import numpy as np

FINDING = "wrong-result"


def tsvd_solve(A, b, rtol):
    U, s, Vt = np.linalg.svd(A, full_matrices=False)
    return Vt.T @ (U.T @ b / s * (s > rtol * s[0]))
