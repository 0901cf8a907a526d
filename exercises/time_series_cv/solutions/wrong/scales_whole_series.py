"""Divides by the standard deviations of the whole series."""

import numpy as np

FINDING = "leak"


def backtest(X, y, initial, horizon, lam, gap=0):
    scale = column_scales(X)
    predictions = np.full(len(y), np.nan)
    for train, test in rolling_origin(len(y), initial, horizon, gap):
        Z, level = (X - X[train].mean(axis=0)) / scale, y[train].mean()
        predictions[test] = Z[test] @ ridge(Z[train], y[train] - level, lam) + level
    return predictions
