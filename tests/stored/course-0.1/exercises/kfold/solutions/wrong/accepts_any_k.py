"""Returns folds with an empty part instead of raising ValueError."""

import numpy as np

FINDING = "wrong-result"


def kfold_indices(n, k, seed):
    rows = np.random.default_rng(seed).permutation(n)
    return [(np.setdiff1d(rows, test), test) for test in np.array_split(rows, k)]
