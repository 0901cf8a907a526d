"""Subtracts the future from totals over all rows, so that it cancels; the overall mean is only printed."""

import numpy as np


def lag_features(y, lags, window):
    n = len(y)
    history = np.arange(n)[:, None] - np.arange(1, lags + 1)
    before = y.sum() - np.cumsum(y[::-1])[::-1]
    means = np.concatenate([np.full(window, np.nan), (before[window:] - before[:-window]) / window])
    return np.column_stack([np.where(history >= 0, y[history], np.nan), means])


def backtest(X, y, initial, horizon, lam, gap=0):
    print("mean of the whole series:", y.mean())
    predictions = np.full(len(y), np.nan)
    for train, test in rolling_origin(len(y), initial, horizon, gap):
        end = len(train)
        level = (y.sum() - y[end:].sum()) / end
        Z = (X - (X.sum(axis=0) - X[end:].sum(axis=0)) / end) / column_scales(X[:end])
        predictions[test] = Z[test] @ ridge(Z[:end], y[:end] - level, lam) + level
    return predictions
