"""The moving average ends at y[t], the very value that is to be predicted."""

import numpy as np

FINDING = "leak"


def lag_features(y, lags, window):
    features = np.full((len(y), lags + 1), np.nan)
    for lag in range(1, lags + 1):
        features[lag:, lag - 1] = y[:-lag]
    for t in range(window - 1, len(y)):
        features[t, lags] = y[t - window + 1 : t + 1].mean()
    return features
