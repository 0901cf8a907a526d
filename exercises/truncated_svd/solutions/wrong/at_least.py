"""Counts with >=, so that the zero matrix has full rank."""

import numpy as np

FINDING = "wrong-result"
NEAR_MISS = "Your results are exactly those of counting with >= where the statement says strictly above."


def numerical_rank(A, rtol):
    s = np.linalg.svd(A, compute_uv=False)
    return np.sum(s >= rtol * s[0])
