"""Keeps one point for each value of t."""

import numpy as np

FINDING = "wrong-result"


class PolyRidge:
    def __init__(self, degree, lam):
        self.degree = degree
        self.lam = lam

    def fit(self, t, y):
        t, first = np.unique(t, return_index=True)
        self.coef_ = ridge(vandermonde(t, self.degree), y[first], self.lam)
        return self

    def predict(self, t):
        return vandermonde(t, self.degree) @ self.coef_
