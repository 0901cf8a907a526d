"""Trains on the latest `initial` rows instead of all the earlier ones."""

import numpy as np

FINDING = "wrong-result"
NEAR_MISS = (
    "Your results are exactly those of sliding a training window of fixed length instead of always "
    "training from row 0."
)


def rolling_origin(n, initial, horizon, gap=0):
    if initial < 1 or horizon < 1 or gap < 0 or initial + gap >= n:
        raise ValueError("these arguments give no split")
    return [
        (np.arange(origin - initial, origin), np.arange(origin + gap, min(origin + gap + horizon, n)))
        for origin in range(initial, n - gap, horizon)
    ]
