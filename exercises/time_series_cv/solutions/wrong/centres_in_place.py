"""Subtracts each training mean from X itself."""

import numpy as np

FINDING = "mutates-input"


def backtest(X, y, initial, horizon, lam, gap=0):
    predictions = np.full(len(y), np.nan)
    for train, test in rolling_origin(len(y), initial, horizon, gap):
        X -= X[train].mean(axis=0)
        predictions[test] = standardised_ridge(X[train], y[train], X[test], lam)
    return predictions
