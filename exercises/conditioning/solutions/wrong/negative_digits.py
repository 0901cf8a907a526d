"""Lets the number of digits fall below 0."""

import numpy as np

FINDING = "wrong-result"
NEAR_MISS = "Your results are exactly those of letting the number of digits fall below 0."


def digits_left(kappa):
    return 16 - np.log10(kappa)
