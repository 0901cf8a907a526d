"""Keeps one direction even where rtol rules out all."""

import numpy as np

FINDING = "wrong-result"


def tsvd_solve(A, b, rtol):
    U, s, Vt = np.linalg.svd(A, full_matrices=False)
    k = max(np.count_nonzero(s > rtol * s[0]), int(s[0] > 0))
    return (b @ U[:, :k] / s[:k]) @ Vt[:k]
