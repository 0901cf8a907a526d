"""Leaves the axis out of the mean prediction."""

import numpy as np

FINDING = "wrong-result"


def decompose(fit_predict, datasets, t_test, f_test, noise_sd):
    table = np.array([fit_predict(t, y, t_test) for t, y in datasets])
    centre = table.mean()
    return np.mean((centre - f_test) ** 2), np.mean((table - centre) ** 2), noise_sd**2
