"""numpy's polynomial routines, with their highest-first order turned round."""

import numpy as np


def poly_design(t, degree):
    return np.vander(t, degree + 1, increasing=True)


def poly_fit(t, y, degree):
    return np.polyfit(t, y, degree)[::-1]


def error_curves(t_train, y_train, t_test, y_test, degrees):
    fits = [np.polyfit(t_train, y_train, degree) for degree in degrees]
    return [
        [np.mean((np.polyval(coef, t) - y) ** 2) for coef in fits]
        for t, y in [(t_train, y_train), (t_test, y_test)]
    ]
