"""Scores a fold by its median squared error. The test rows affect each other, but not the model."""

import numpy as np

FINDING = "wrong-result"


def cv_error(fit, X, y, folds):
    return np.mean([np.median((y[test] - fit(X[train], y[train])(X[test])) ** 2) for train, test in folds])
