"""A second fit must beat the first one's error."""

import numpy as np

FINDING = "wrong-result"


class Selector:
    def __init__(self, fitters, lams):
        self.fitters = fitters
        self.lams = lams
        self.least = np.inf

    def fit(self, X, y, folds):
        self.errors_ = {
            name: np.array([cv_error(fitter, X, y, folds, lam) for lam in self.lams])
            for name, fitter in self.fitters.items()
        }
        if (least := min(map(min, self.errors_.values()))) < self.least:
            self.least = least
            self.name_, self.lam_ = best_choice(self.errors_, self.lams)
        self.coef_ = self.fitters[self.name_](X, y, self.lam_)
        return self

    def predict(self, X):
        return X @ self.coef_
