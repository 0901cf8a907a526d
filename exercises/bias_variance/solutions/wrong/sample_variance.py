"""Divides the variance by one less than the number of data sets."""

import numpy as np

FINDING = "wrong-result"
NEAR_MISS = (
    "Your results are exactly those of ddof=1, which divides the variance by one less than the number of "
    "data sets."
)


def decompose(fit_predict, datasets, t_test, f_test, noise_sd):
    predictions = np.array([fit_predict(t, y, t_test) for t, y in datasets])
    bias2 = np.mean((predictions.mean(axis=0) - f_test) ** 2)
    return bias2, predictions.var(axis=0, ddof=1).mean(), noise_sd**2
