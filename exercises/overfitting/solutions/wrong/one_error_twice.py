"""Measures both errors on the test points, which is a slip and no leak."""

import numpy as np

FINDING = "wrong-result"


def error_curves(t_train, y_train, t_test, y_test, degrees):
    residuals = [poly_design(t_test, d) @ poly_fit(t_train, y_train, d) - y_test for d in degrees]
    return np.mean(np.square(residuals), axis=1), np.mean(np.square(residuals), axis=1)
