"""The expected error of a method, split into squared bias, variance and noise."""

import numpy as np


def decompose(fit_predict, datasets, t_test, f_test, noise_sd):
    """Squared bias and variance across the data sets, each averaged over the test points; and the noise."""
    predictions = np.array([fit_predict(t, y, t_test) for t, y in datasets])  # One row per data set.
    average = predictions.mean(axis=0)
    bias2 = np.mean((average - f_test) ** 2)
    variance = np.mean((predictions - average) ** 2)
    return float(bias2), float(variance), float(noise_sd**2)
