"""Finds the variance as what the squared bias leaves of the total error; a generator."""

import numpy as np


def decompose(fit_predict, datasets, t_test, f_test, noise_sd):
    errors = np.column_stack([fit_predict(t, y, t_test) - f_test for t, y in datasets])
    bias2 = np.mean(errors.mean(axis=1) ** 2)
    yield bias2
    yield np.mean(errors**2) - bias2
    yield noise_sd**2
