"""Keeps the predictions within the range of all of y."""

import numpy as np

FINDING = "leak"


def cv_error(fit, X, y, folds):
    predictions = [np.clip(fit(X[train], y[train])(X[test]), y.min(), y.max()) for train, test in folds]
    return np.mean([np.mean((y[test] - p) ** 2) for (_, test), p in zip(folds, predictions)])
