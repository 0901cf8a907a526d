"""Removes each direction from the caller's b as it goes."""

import numpy as np

FINDING = "mutates-input"


def tsvd_solve(A, b, rtol):
    U, s, Vt = np.linalg.svd(A, full_matrices=False)
    x = np.zeros(A.shape[1])
    for i in range(numerical_rank(A, rtol)):
        coordinate = U[:, i] @ b
        x += coordinate / s[i] * Vt[i]
        b -= coordinate * U[:, i]
    return x
