"""Keeps the last fold's coefficients."""

import numpy as np

FINDING = "wrong-result"
NEAR_MISS = "Your results are exactly those of keeping the last fold's coefficients, instead of refitting on all rows."


class Selector:
    def __init__(self, fitters, lams):
        self.fitters = fitters
        self.lams = lams

    def fit(self, X, y, folds):
        self.errors_ = {
            name: np.array([cv_error(fitter, X, y, folds, lam) for lam in self.lams])
            for name, fitter in self.fitters.items()
        }
        self.name_, self.lam_ = best_choice(self.errors_, self.lams)
        train = folds[-1][0]
        self.coef_ = self.fitters[self.name_](X[train], y[train], self.lam_)
        return self

    def predict(self, X):
        return X @ self.coef_
