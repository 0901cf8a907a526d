"""Fits in Legendre's basis, without a Gram matrix, and converts the coefficients."""

import numpy as np


def poly_fit(t, y, degree):
    if degree == 0:
        return [y.mean()]
    coef = np.polynomial.Legendre.fit(t, y, degree).convert(kind=np.polynomial.Polynomial).coef
    return np.pad(coef, (0, degree + 1 - len(coef)))
