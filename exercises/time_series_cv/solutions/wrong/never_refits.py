"""Predicts every test part with the first model."""

import numpy as np

FINDING = "wrong-result"
NEAR_MISS = (
    "Your results are exactly those of fitting once, on the first training part, instead of refitting for"
    " each split."
)


def backtest(X, y, initial, horizon, lam, gap=0):
    predictions = np.full(len(y), np.nan)
    predictions[initial + gap :] = standardised_ridge(X[:initial], y[:initial], X[initial + gap :], lam)
    return predictions
