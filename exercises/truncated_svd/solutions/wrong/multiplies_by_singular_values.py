"""Multiplies by the singular values that it should divide by."""

import numpy as np

FINDING = "wrong-result"


def tsvd_solve(A, b, rtol):
    U, s, Vt = np.linalg.svd(A, full_matrices=False)
    return (b @ U * s * (s > rtol * s[0])) @ Vt
