"""Raises ValueError for k = n, which is allowed."""

import numpy as np

FINDING = "error"


def kfold_indices(n, k, seed):
    if not 2 <= k < n:
        raise ValueError("k must be between 2 and n")
    rows = np.random.default_rng(seed).permutation(n)
    return [(np.setdiff1d(rows, test), test) for test in np.array_split(rows, k)]
