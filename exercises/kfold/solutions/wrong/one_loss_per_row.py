"""Keeps one loss for each row, so a row that two folds test loses one of them."""

import numpy as np

FINDING = "wrong-result"


def cv_error(fit, X, y, folds):
    losses = {}
    for train, test in folds:
        losses.update(zip(test, (y[test] - fit(X[train], y[train])(X[test])) ** 2 / len(test)))
    return np.sum(list(losses.values())) / len(folds)
