"""Trains on every row outside the validation part."""

import numpy as np

FINDING = "leak"


def cv_error(fitter, X, y, folds, lam):
    errors = []
    for _, test in folds:
        coef = fitter(np.delete(X, test, axis=0), np.delete(y, test), lam)
        errors.append(np.mean((y[test] - X[test] @ coef) ** 2))
    return np.mean(errors)
