"""Fits once, to every row, and scores that model on each test part."""

import numpy as np

FINDING = "leak"


def cv_error(fit, X, y, folds):
    predict = fit(X, y)
    return np.mean([np.mean((y[test] - predict(X[test])) ** 2) for _, test in folds])
