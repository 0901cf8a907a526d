"""Right predictions stored too early, with the NaN after them, which is no leak."""

import numpy as np

FINDING = "wrong-result"


def backtest(X, y, initial, horizon, lam, gap=0):
    splits = rolling_origin(len(y), initial, horizon, gap)
    parts = [standardised_ridge(X[train], y[train], X[test], lam) for train, test in splits]
    return np.concatenate([*parts, np.full(initial + gap, np.nan)])
