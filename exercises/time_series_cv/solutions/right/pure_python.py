"""Plain lists and loops, with a fit for each tested row."""

from math import nan
from statistics import fmean


def rolling_origin(n, initial, horizon, gap=0):
    if initial < 1 or horizon < 1 or gap < 0 or initial + gap >= n:
        raise ValueError("these arguments give no split")
    splits = []
    for row in range(initial + gap, n):
        if (row - initial - gap) % horizon == 0:
            splits.append((list(range(row - gap)), []))
        splits[-1][1].append(row)
    return splits


def lag_features(y, lags, window):
    return [
        [y[t - lag] if lag <= t else nan for lag in range(1, lags + 1)]
        + [fmean(y[t - window : t]) if window <= t else nan]
        for t in range(len(y))
    ]


def backtest(X, y, initial, horizon, lam, gap=0):
    predictions = [nan] * len(y)
    for train, test in rolling_origin(len(y), initial, horizon, gap):
        for row in test:
            predictions[row] = float(standardised_ridge(X[train], y[train], X[row], lam))
    return predictions
