"""Smoothed target encoding, fitted anew in each fold."""

import numpy as np


def encode(X, y, folds, weight):
    codes = np.empty(len(X))
    for train, test in folds:
        overall, groups = y.iloc[train].mean(), y.iloc[train].groupby(X["city"].iloc[train])
        smoothed = (groups.sum() + weight * overall) / (groups.count() + weight)
        codes[test] = X["city"].iloc[test].map(smoothed).fillna(overall)
    return codes
