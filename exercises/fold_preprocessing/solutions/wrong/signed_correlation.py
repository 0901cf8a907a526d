"""Passes over columns with a strong negative correlation."""

import numpy as np

FINDING = "wrong-result"
NEAR_MISS = (
    "Your results are exactly those of ranking the columns by their signed correlation instead of its "
    "absolute value."
)


def strongest_columns(X, y, keep):
    Z = (X - X.mean(axis=0)) / column_scales(X)
    return np.argsort(-(Z.T @ (y - y.mean())))[:keep]
