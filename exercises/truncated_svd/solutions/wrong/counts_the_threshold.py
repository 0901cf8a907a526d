"""Counts a singular value that lies exactly on the threshold."""

import numpy as np

FINDING = "wrong-result"


def numerical_rank(A, rtol):
    s = np.linalg.svd(A, compute_uv=False)
    return np.sum((s >= rtol * s[0]) & (s > 0))
