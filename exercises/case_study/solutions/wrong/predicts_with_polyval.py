"""Reads its own coefficients in numpy's order."""

import numpy as np

FINDING = "wrong-result"
NEAR_MISS = (
    "Your results are exactly those of predicting with numpy.polyval, which wants the highest power first."
)


class PolyRidge:
    def __init__(self, degree, lam):
        self.degree = degree
        self.lam = lam

    def fit(self, t, y):
        self.coef_ = ridge(vandermonde(t, self.degree), y, self.lam)
        return self

    def predict(self, t):
        return np.polyval(self.coef_, t)
