"""Cuts the rows in their given order."""

import numpy as np

FINDING = "wrong-result"


def kfold_indices(n, k, seed):
    if not 2 <= k <= n:
        raise ValueError("k must be between 2 and n")
    rows = np.arange(n)
    return [(np.setdiff1d(rows, test), test) for test in np.array_split(rows, k)]
