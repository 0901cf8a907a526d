"""Trains on everything before the test part, the gap included."""

import numpy as np

FINDING = "leak"


def backtest(X, y, initial, horizon, lam, gap=0):
    predictions = np.full(len(y), np.nan)
    for _, test in rolling_origin(len(y), initial, horizon, gap):
        predictions[test] = standardised_ridge(X[: test[0]], y[: test[0]], X[test], lam)
    return predictions
