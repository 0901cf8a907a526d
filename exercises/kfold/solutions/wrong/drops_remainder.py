"""Never tests the last n % k rows."""

import numpy as np

FINDING = "wrong-result"


def kfold_indices(n, k, seed):
    if not 2 <= k <= n:
        raise ValueError("k must be between 2 and n")
    rows = np.random.default_rng(seed).permutation(n)
    return [(np.setdiff1d(rows, test), test) for test in np.split(rows[: n - n % k], k)]
