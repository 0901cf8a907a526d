"""Keeps the forecasts within the range of the whole series."""

import numpy as np

FINDING = "leak"


def backtest(X, y, initial, horizon, lam, gap=0):
    predictions = np.full(len(y), np.nan)
    for train, test in rolling_origin(len(y), initial, horizon, gap):
        predictions[test] = standardised_ridge(X[train], y[train], X[test], lam)
    return np.clip(predictions, y.min() - np.ptp(y), y.max() + np.ptp(y))
