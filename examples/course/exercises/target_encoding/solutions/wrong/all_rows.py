"""Encodes the whole table at once."""

FINDING = "leak"


def encode(X, y, folds, weight):
    groups = y.groupby(X["city"])
    return (groups.transform("sum") + weight * y.mean()) / (groups.transform("count") + weight)
