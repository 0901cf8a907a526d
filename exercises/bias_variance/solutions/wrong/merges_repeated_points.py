"""Collects the predictions by test point, so that a repeated point counts once."""

import numpy as np

FINDING = "wrong-result"


def decompose(fit_predict, datasets, t_test, f_test, noise_sd):
    points, first = np.unique(t_test, return_index=True)
    table = np.array([fit_predict(t, y, points) for t, y in datasets])
    return np.mean((table.mean(axis=0) - f_test[first]) ** 2), table.var(axis=0).mean(), noise_sd**2
