"""Takes one variance of the whole table."""

import numpy as np

FINDING = "wrong-result"
NEAR_MISS = (
    "Your results are exactly those of taking one variance of all the predictions together instead of one "
    "at each test point."
)


def decompose(fit_predict, datasets, t_test, f_test, noise_sd):
    predictions = np.array([fit_predict(t, y, t_test) for t, y in datasets])
    return np.mean((predictions.mean(axis=0) - f_test) ** 2), predictions.var(), noise_sd**2
