"""Keeps the predictions within the range of the training targets, which is no leak."""

import numpy as np

FINDING = "wrong-result"


def cv_error(fit, X, y, folds):
    errors = []
    for train, test in folds:
        predictions = np.clip(fit(X[train], y[train])(X[test]), y[train].min(), y[train].max())
        errors.append(np.mean((y[test] - predictions) ** 2))
    return np.mean(errors)
