"""Squares each fit's own error, so that the bias contains the variance."""

import numpy as np

FINDING = "wrong-result"
NEAR_MISS = (
    "Your results are exactly those of squaring each fit's error instead of the average fit's, which counts"
    " the variance as bias too."
)


def decompose(fit_predict, datasets, t_test, f_test, noise_sd):
    predictions = np.array([fit_predict(t, y, t_test) for t, y in datasets])
    return np.mean((predictions - f_test) ** 2), predictions.var(axis=0).mean(), noise_sd**2
