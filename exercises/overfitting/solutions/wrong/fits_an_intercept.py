"""Takes coef_ from a model that keeps the constant in an intercept of its own."""

import numpy as np

FINDING = "wrong-result"
NEAR_MISS = (
    "Your results are exactly those of fitting a separate intercept, as LinearRegression does by default."
    " Your first coefficient is then 0."
)


def poly_fit(t, y, degree):
    A = poly_design(t, degree)
    return np.linalg.lstsq(A - A.mean(axis=0), y - y.mean(), rcond=None)[0]
