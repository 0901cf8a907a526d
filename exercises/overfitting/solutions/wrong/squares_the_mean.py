"""Squares after averaging."""

import numpy as np

FINDING = "wrong-result"
NEAR_MISS = (
    "Your results are exactly those of squaring the mean error, instead of averaging the squared errors."
)


def error_curves(t_train, y_train, t_test, y_test, degrees):
    fits = [poly_fit(t_train, y_train, degree) for degree in degrees]
    return [
        [np.mean(np.polyval(coef[::-1], t) - y) ** 2 for coef in fits]
        for t, y in ((t_train, y_train), (t_test, y_test))
    ]
