"""Returns numpy.polyfit's coefficients in their own order."""

import numpy as np

FINDING = "wrong-result"
NEAR_MISS = (
    "Your results are exactly those of listing the coefficients highest power first, as numpy.polyfit does."
)


def poly_fit(t, y, degree):
    return np.polyfit(t, y, degree)


def error_curves(t_train, y_train, t_test, y_test, degrees):
    fits = [poly_fit(t_train, y_train, degree) for degree in degrees]
    train = [np.mean((np.polyval(coef, t_train) - y_train) ** 2) for coef in fits]
    return train, [np.mean((np.polyval(coef, t_test) - y_test) ** 2) for coef in fits]
