"""Takes any matrix with tiny entries for the zero matrix."""

import numpy as np

FINDING = "wrong-result"


def tsvd_solve(A, b, rtol):
    if np.allclose(A, 0):
        return np.zeros(A.shape[1])
    U, s, Vt = np.linalg.svd(A, full_matrices=False)
    k = np.count_nonzero(s > rtol * s[0])
    return (b @ U[:, :k] / s[:k]) @ Vt[:k]
