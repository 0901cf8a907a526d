"""Returns the noise's standard deviation."""

import numpy as np

FINDING = "wrong-result"
NEAR_MISS = "Your results are exactly those of returning noise_sd without squaring it."


def decompose(fit_predict, datasets, t_test, f_test, noise_sd):
    predictions = np.array([fit_predict(t, y, t_test) for t, y in datasets])
    return np.mean((predictions.mean(axis=0) - f_test) ** 2), predictions.var(axis=0).mean(), noise_sd
