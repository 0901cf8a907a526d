"""Spaces the values evenly instead of their logarithms."""

import numpy as np

FINDING = "wrong-result"
NEAR_MISS = "Your results are exactly those of spacing the values evenly instead of their logarithms."


def lambda_grid(lo, hi, num):
    if not 0 < lo < hi or num < 2:
        raise ValueError("these arguments give no grid")
    return np.linspace(lo, hi, num)
