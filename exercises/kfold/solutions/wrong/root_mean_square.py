"""Averages the square roots of the folds' MSEs."""

import numpy as np

FINDING = "wrong-result"
NEAR_MISS = (
    "Your results are exactly those of averaging each fold's root mean squared error instead of its MSE."
)


def cv_error(fit, X, y, folds):
    residuals = [y[test] - fit(X[train], y[train])(X[test]) for train, test in folds]
    return np.mean([np.sqrt(np.mean(r**2)) for r in residuals])
