"""k-fold cross-validation: every row is predicted once, by a model that has not seen it."""

import numpy as np


def kfold_indices(n, k, seed):
    """Shuffle the rows, cut them into k parts, and hold out each part in turn."""
    if not 2 <= k <= n:
        raise ValueError("k must be between 2 and n")
    shuffled = np.random.default_rng(seed).permutation(n)
    return [(np.setdiff1d(shuffled, test), test) for test in np.array_split(shuffled, k)]


def cv_error(fit, X, y, folds):
    """The plain mean of the folds' mean squared errors."""
    errors = []
    for train, test in folds:
        predict = fit(X[train], y[train])
        errors.append(np.mean((y[test] - predict(X[test])) ** 2))
    return float(np.mean(errors))
