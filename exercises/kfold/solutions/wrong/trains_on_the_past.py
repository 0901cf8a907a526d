"""Where a test part comes last, trains on every row up to the last training row."""

import numpy as np

FINDING = "leak"


def cv_error(fit, X, y, folds):
    errors = []
    for train, test in folds:
        rows = slice(max(train) + 1) if max(train) < min(test) else train
        errors.append(np.mean((y[test] - fit(X[rows], y[rows])(X[test])) ** 2))
    return np.mean(errors)
