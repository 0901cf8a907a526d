"""Refuses to extrapolate."""

import numpy as np

FINDING = "wrong-result"


class PolyRidge:
    def __init__(self, degree, lam):
        self.degree = degree
        self.lam = lam

    def fit(self, t, y):
        self.coef_ = ridge(vandermonde(t, self.degree), y, self.lam)
        return self

    def predict(self, t):
        return vandermonde(np.clip(t, 0, 1), self.degree) @ self.coef_
