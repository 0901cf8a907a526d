"""Counts digits with the natural logarithm."""

import numpy as np

FINDING = "wrong-result"
NEAR_MISS = "Your results are exactly those of using the natural logarithm instead of the one to base 10."


def digits_left(kappa):
    return max(16 - np.log(kappa), 0)
