"""Every object writes into one dict."""

import numpy as np

FINDING = "wrong-result"


class Selector:
    errors_ = {}

    def __init__(self, fitters, lams):
        self.fitters = fitters
        self.lams = lams

    def fit(self, X, y, folds):
        self.errors_.clear()
        for name, fitter in self.fitters.items():
            self.errors_[name] = np.array([cv_error(fitter, X, y, folds, lam) for lam in self.lams])
        self.name_, self.lam_ = best_choice(self.errors_, self.lams)
        self.coef_ = self.fitters[self.name_](X, y, self.lam_)
        return self

    def predict(self, X):
        return X @ self.coef_
