"""Leaves hi out of the grid."""

import numpy as np

FINDING = "wrong-result"
NEAR_MISS = "Your results are exactly those of a grid that stops one step before hi."


def lambda_grid(lo, hi, num):
    if not 0 < lo < hi or num < 2:
        raise ValueError("these arguments give no grid")
    return lo * (hi / lo) ** (np.arange(num) / num)
