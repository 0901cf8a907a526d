"""Averages whatever history there is."""

import numpy as np

FINDING = "wrong-result"
NEAR_MISS = (
    "Your results are exactly those of averaging a shorter window in the first rows instead of leaving "
    "NaN there."
)


def lag_features(y, lags, window):
    features = np.full((len(y), lags + 1), np.nan)
    for lag in range(1, lags + 1):
        features[lag:, lag - 1] = y[:-lag]
    for t in range(1, len(y)):
        features[t, lags] = y[max(t - window, 0) : t].mean()
    return features
