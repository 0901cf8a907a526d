"""Scores each model on the rows that it was fitted to."""

import numpy as np

FINDING = "wrong-result"
NEAR_MISS = (
    "Your results are exactly those of scoring each model on its training rows instead of its test rows."
)


def cv_error(fit, X, y, folds):
    return np.mean([np.mean((y[train] - fit(X[train], y[train])(X[train])) ** 2) for train, _ in folds])
