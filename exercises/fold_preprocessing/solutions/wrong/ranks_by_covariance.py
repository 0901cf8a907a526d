"""Favours columns that are measured in small units."""

import numpy as np

FINDING = "wrong-result"
NEAR_MISS = (
    "Your results are exactly those of ranking the columns by covariance, which depends on their units, "
    "instead of correlation."
)


def strongest_columns(X, y, keep):
    return np.argsort(-np.abs((X - X.mean(axis=0)).T @ (y - y.mean())))[:keep]
