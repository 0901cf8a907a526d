"""Gives a tie to the value that comes last, which is the largest only on a rising grid."""

import numpy as np

FINDING = "wrong-result"
NEAR_MISS = (
    "Your results are exactly those of giving a tie to the last of the tied values, which need not be the"
    " largest."
)


def best_index(lams, errors):
    return len(errors) - 1 - np.argmin(errors[::-1])
