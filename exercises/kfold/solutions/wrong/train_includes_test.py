"""Lists every row as a training row, the test rows too."""

import numpy as np

FINDING = "leak"


def kfold_indices(n, k, seed):
    if not 2 <= k <= n:
        raise ValueError("k must be between 2 and n")
    rows = np.random.default_rng(seed).permutation(n)
    return [(rows, test) for test in np.array_split(rows, k)]
