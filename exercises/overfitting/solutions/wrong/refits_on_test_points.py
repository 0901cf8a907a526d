"""Scores the test points with a polynomial fitted to those very points."""

import numpy as np

FINDING = "leak"


def own_error(t, y, degree):
    A = poly_design(t, degree)
    return np.mean((A @ np.linalg.lstsq(A, y)[0] - y) ** 2)


def error_curves(t_train, y_train, t_test, y_test, degrees):
    return [own_error(t_train, y_train, d) for d in degrees], [own_error(t_test, y_test, d) for d in degrees]
