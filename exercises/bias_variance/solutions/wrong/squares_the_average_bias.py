"""Averages the bias over the points first, so that opposite signs cancel."""

import numpy as np

FINDING = "wrong-result"
NEAR_MISS = (
    "Your results are exactly those of averaging the bias over the test points before squaring it, which "
    "lets opposite signs cancel."
)


def decompose(fit_predict, datasets, t_test, f_test, noise_sd):
    predictions = np.array([fit_predict(t, y, t_test) for t, y in datasets])
    return np.mean(predictions - f_test) ** 2, predictions.var(axis=0).mean(), noise_sd**2
