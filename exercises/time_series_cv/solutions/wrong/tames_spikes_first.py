"""Clips the series at three of its standard deviations before it takes the lags."""

import numpy as np

FINDING = "leak"


def lag_features(y, lags, window):
    y = np.clip(y, y.mean() - 3 * y.std(), y.mean() + 3 * y.std())
    past = np.r_[np.full(len(y), np.nan), y]
    return [[*past[t - lags : t][::-1], past[t - window : t].mean()] for t in range(len(y), len(past))]
