"""Gives a tie to the value that comes first."""

import numpy as np

FINDING = "wrong-result"
NEAR_MISS = (
    "Your results are exactly those of giving a tie to the first of the tied values instead of the largest."
)


def best_index(lams, errors):
    return np.argmin(errors)
