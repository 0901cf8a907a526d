"""Reads the folds as index labels."""

import pandas as pd

FINDING = "wrong-result"


def encode(X, y, folds, weight):
    codes = pd.Series(0.0, X.index)
    for train, test in folds:
        overall, groups = y.loc[train].mean(), y.loc[train].groupby(X.loc[train, "city"])
        smoothed = (groups.sum() + weight * overall) / (groups.count() + weight)
        codes.loc[test] = X.loc[test, "city"].map(smoothed).fillna(overall)
    return codes
