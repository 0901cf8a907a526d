"""Leaves 0 in the rows that are never tested."""

import numpy as np

FINDING = "wrong-result"
NEAR_MISS = "Your results are exactly those of leaving 0 instead of NaN in the rows that are never tested."


def backtest(X, y, initial, horizon, lam, gap=0):
    predictions = np.zeros(len(y))
    for train, test in rolling_origin(len(y), initial, horizon, gap):
        predictions[test] = standardised_ridge(X[train], y[train], X[test], lam)
    return predictions
