"""Trains on every row outside the test part, even those that the fold leaves out."""

import numpy as np

FINDING = "leak"


def ridge_cv_error(X, y, folds, lam):
    errors = []
    for _, test in folds:
        coef = ridge(np.delete(X, test, axis=0), np.delete(y, test), lam)
        errors.append(np.mean((y[test] - X[test] @ coef) ** 2))
    return np.mean(errors)
