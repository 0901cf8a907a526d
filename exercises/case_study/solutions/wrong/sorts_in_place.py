"""Sorts the caller's points."""

import numpy as np

FINDING = "mutates-input"


class PolyRidge:
    def __init__(self, degree, lam):
        self.degree = degree
        self.lam = lam

    def fit(self, t, y):
        order = np.argsort(t)
        t[:], y[:] = t[order], y[order]
        self.coef_ = ridge(vandermonde(t, self.degree), y, self.lam)
        return self

    def predict(self, t):
        return vandermonde(t, self.degree) @ self.coef_
