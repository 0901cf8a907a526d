"""Ignores the weight."""

import numpy as np

FINDING = "wrong-result"
NEAR_MISS = "Your results are exactly each city's plain mean, as if the weight were 0."


def encode(X, y, folds, weight):
    codes = np.empty(len(X))
    for train, test in folds:
        means = y.iloc[train].groupby(X["city"].iloc[train]).mean()
        codes[test] = X["city"].iloc[test].map(means).fillna(y.iloc[train].mean())
    return codes
