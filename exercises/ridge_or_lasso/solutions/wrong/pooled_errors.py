"""Weighs each fold by its size."""

import numpy as np

FINDING = "wrong-result"
NEAR_MISS = (
    "Your results are exactly those of pooling all the squared errors, instead of averaging the folds' MSEs."
)


def cv_error(fitter, X, y, folds, lam):
    errors = []
    for train, test in folds:
        coef = fitter(X[train], y[train], lam)
        errors.extend((y[test] - X[test] @ coef) ** 2)
    return np.mean(errors)
