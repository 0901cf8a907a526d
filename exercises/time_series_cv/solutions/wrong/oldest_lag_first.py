"""Right lags in the opposite order."""

import numpy as np

FINDING = "wrong-result"
NEAR_MISS = "Your results are exactly those of putting the oldest lag in the first column instead of y[t-1]."


def lag_features(y, lags, window):
    features = np.full((len(y), lags + 1), np.nan)
    for lag in range(1, lags + 1):
        features[lag:, lags - lag] = y[:-lag]
    for t in range(window, len(y)):
        features[t, lags] = y[t - window : t].mean()
    return features
