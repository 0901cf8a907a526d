"""Adds an empty test part when the blocks end exactly at the last row."""

import numpy as np

FINDING = "wrong-result"


def rolling_origin(n, initial, horizon, gap=0):
    if initial < 1 or horizon < 1 or gap < 0 or initial + gap >= n:
        raise ValueError("these arguments give no split")
    starts = range(initial + gap, n + 1, horizon)
    return [(np.arange(start - gap), np.arange(start, min(start + horizon, n))) for start in starts]
