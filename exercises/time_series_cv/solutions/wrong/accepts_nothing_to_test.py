"""Returns no splits instead of raising ValueError when initial + gap reaches n."""

import numpy as np

FINDING = "wrong-result"


def rolling_origin(n, initial, horizon, gap=0):
    if initial < 1 or horizon < 1 or gap < 0:
        raise ValueError("these arguments give no split")
    starts = range(initial + gap, n, horizon)
    return [(np.arange(start - gap), np.arange(start, min(start + horizon, n))) for start in starts]
