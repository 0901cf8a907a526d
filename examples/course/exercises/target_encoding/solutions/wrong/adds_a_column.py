"""Right values, but leaves the target in the caller's X."""

import numpy as np

FINDING = "mutates-input"


def encode(X, y, folds, weight):
    X["y"] = y
    codes = np.empty(len(X))
    for train, test in folds:
        overall, groups = y.iloc[train].mean(), X.iloc[train].groupby("city")["y"]
        smoothed = (groups.sum() + weight * overall) / (groups.count() + weight)
        codes[test] = X["city"].iloc[test].map(smoothed).fillna(overall)
    return codes
