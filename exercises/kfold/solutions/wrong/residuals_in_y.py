"""Turns y itself into the residuals, once all the predictions are made."""

import numpy as np

FINDING = "mutates-input"


def cv_error(fit, X, y, folds):
    scored = [(test, y[test] - fit(X[train], y[train])(X[test])) for train, test in folds]
    errors = []
    for test, residuals in scored:
        y[test] = residuals
        errors.append(np.mean(y[test] ** 2))
    return np.mean(errors)
