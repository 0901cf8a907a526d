"""A shortcut for a horizon of one row trains on everything before that row."""

import numpy as np

FINDING = "leak"


def backtest(X, y, initial, horizon, lam, gap=0):
    predictions = np.full(len(y), np.nan)
    for train, test in rolling_origin(len(y), initial, horizon, gap):
        if horizon == 1:
            train = np.arange(test[0])
        predictions[test] = standardised_ridge(X[train], y[train], X[test], lam)
    return predictions
