"""Blanks a whole row where only some of its entries lack history."""

import numpy as np

FINDING = "wrong-result"
NEAR_MISS = (
    "Your results are exactly those of filling a whole row with NaN when only some of its entries lack "
    "history."
)


def lag_features(y, lags, window):
    features = np.full((len(y), lags + 1), np.nan)
    for t in range(max(lags, window), len(y)):
        features[t] = [*y[t - lags : t][::-1], y[t - window : t].mean()]
    return features
