"""Keeps numpy.vander's default order of the columns."""

import numpy as np

FINDING = "wrong-result"
NEAR_MISS = (
    "Your results are exactly those of putting the highest power in the first column, as numpy.vander does "
    "by default."
)


def poly_design(t, degree):
    return np.vander(t, degree + 1)


def poly_fit(t, y, degree):
    return np.polyfit(t, y, degree)[::-1]


def error_curves(t_train, y_train, t_test, y_test, degrees):
    fits = [np.polyfit(t_train, y_train, degree) for degree in degrees]
    train = [np.mean((np.polyval(coef, t_train) - y_train) ** 2) for coef in fits]
    return train, [np.mean((np.polyval(coef, t_test) - y_test) ** 2) for coef in fits]
