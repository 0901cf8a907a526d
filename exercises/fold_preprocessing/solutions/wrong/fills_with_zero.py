"""Replaces each NaN by 0."""

import numpy as np

FINDING = "wrong-result"
NEAR_MISS = "Your results are exactly those of replacing each NaN by 0 instead of its column's training mean."


def fill_gaps(X, values):
    return np.nan_to_num(X)
