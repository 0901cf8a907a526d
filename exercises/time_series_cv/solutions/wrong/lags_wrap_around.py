"""Rolls the series, so that its last values become the history of its first rows."""

import numpy as np

FINDING = "leak"


def lag_features(y, lags, window):
    means = [y[t - window : t].mean() if t >= window else np.nan for t in range(len(y))]
    return np.column_stack([*(np.roll(y, lag) for lag in range(1, lags + 1)), means])
