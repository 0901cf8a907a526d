"""The training parts run right up to the test parts, over the gap."""

import numpy as np

FINDING = "leak"


def rolling_origin(n, initial, horizon, gap=0):
    if initial < 1 or horizon < 1 or gap < 0 or initial + gap >= n:
        raise ValueError("these arguments give no split")
    starts = range(initial + gap, n, horizon)
    return [(np.arange(start), np.arange(start, min(start + horizon, n))) for start in starts]
