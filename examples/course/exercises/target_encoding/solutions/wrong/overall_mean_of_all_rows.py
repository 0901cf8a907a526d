"""Keeps the cities' means inside the fold, but not the mean that they are pulled towards."""

import numpy as np

FINDING = "leak"


def encode(X, y, folds, weight):
    codes = np.empty(len(X))
    for train, test in folds:
        groups = y.iloc[train].groupby(X["city"].iloc[train])
        smoothed = (groups.sum() + weight * y.mean()) / (groups.count() + weight)
        codes[test] = X["city"].iloc[test].map(smoothed).fillna(y.mean())
    return codes
