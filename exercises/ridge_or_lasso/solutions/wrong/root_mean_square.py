"""Averages the folds' RMSEs."""

import numpy as np

FINDING = "wrong-result"
NEAR_MISS = "Your results are exactly those of taking the square root of each fold's MSE."


def cv_error(fitter, X, y, folds, lam):
    errors = []
    for train, test in folds:
        coef = fitter(X[train], y[train], lam)
        errors.append(np.mean((y[test] - X[test] @ coef) ** 2))
    return np.mean(np.sqrt(errors))
