"""Computes the bounds in floating point, so that the last can fall short of n."""

import numpy as np

FINDING = "wrong-result"


def kfold_indices(n, k, seed):
    if not 2 <= k <= n:
        raise ValueError("k must be between 2 and n")
    rows, size = np.random.default_rng(seed).permutation(n), n / k
    tests = [rows[int(i * size) : int((i + 1) * size)] for i in range(k)]
    return [(np.setdiff1d(rows, test), test) for test in tests]
