"""Turns the caller's f_test into the bias."""

import numpy as np

FINDING = "mutates-input"


def decompose(fit_predict, datasets, t_test, f_test, noise_sd):
    predictions = np.array([fit_predict(t, y, t_test) for t, y in datasets])
    f_test -= predictions.mean(axis=0)
    return np.mean(f_test**2), predictions.var(axis=0).mean(), noise_sd**2
