"""Uses the mean of the whole series as the intercept."""

import numpy as np

FINDING = "leak"


def backtest(X, y, initial, horizon, lam, gap=0):
    predictions = np.full(len(y), np.nan)
    for train, test in rolling_origin(len(y), initial, horizon, gap):
        Z = (X - X[train].mean(axis=0)) / column_scales(X[train])
        predictions[test] = Z[test] @ ridge(Z[train], y[train] - y.mean(), lam) + y.mean()
    return predictions
