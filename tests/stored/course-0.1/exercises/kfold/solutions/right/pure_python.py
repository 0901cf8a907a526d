"""The standard library alone: rows dealt out like cards, and pairs of lists from a generator."""

import random
from statistics import fmean


def kfold_indices(n, k, seed):
    if k < 2 or k > n:
        raise ValueError(f"cannot cut {n} rows into {k} folds")
    rows = list(range(n))
    random.Random(int(seed)).shuffle(rows)
    for fold in range(k):
        yield [row for place, row in enumerate(rows) if place % k != fold], rows[fold::k]


def cv_error(fit, X, y, folds):
    errors = []
    for train, test in folds:
        predict = fit(X[train], y[train])
        errors.append(fmean((predict(X[[row]])[0] - y[row]) ** 2 for row in test))
    return fmean(errors)
