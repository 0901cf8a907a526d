"""Stops when less than a whole horizon is left."""

import numpy as np

FINDING = "wrong-result"
NEAR_MISS = "Your results are exactly those of dropping the last test part when it is shorter than horizon."


def rolling_origin(n, initial, horizon, gap=0):
    if initial < 1 or horizon < 1 or gap < 0 or initial + gap >= n:
        raise ValueError("these arguments give no split")
    starts = range(initial + gap, n - horizon + 1, horizon)
    return [(np.arange(start - gap), np.arange(start, start + horizon)) for start in starts]
