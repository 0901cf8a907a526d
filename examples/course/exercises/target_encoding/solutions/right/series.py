"""Returns a Series with the index of X."""

import pandas as pd


def encode(X, y, folds, weight):
    parts = []
    for train, test in folds:
        table = X.assign(y=y).iloc[train].groupby("city")["y"].agg(["sum", "count"])
        known = X.iloc[test].join(table, on="city").fillna({"sum": 0, "count": 0})
        parts.append((known["sum"] + weight * y.iloc[train].mean()) / (known["count"] + weight))
    return pd.concat(parts).reindex(X.index)
