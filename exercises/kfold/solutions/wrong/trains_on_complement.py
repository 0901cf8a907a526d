"""Trains on every row outside the test part, even those that the fold leaves out."""

import numpy as np

FINDING = "leak"


def cv_error(fit, X, y, folds):
    errors = []
    for _, test in folds:
        predict = fit(np.delete(X, test, axis=0), np.delete(y, test))
        errors.append(np.mean((y[test] - predict(X[test])) ** 2))
    return np.mean(errors)
