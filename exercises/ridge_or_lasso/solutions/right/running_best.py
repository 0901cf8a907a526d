"""Keeps the best choice so far, drops entries one round at a time, and has slots."""

import numpy as np


def project_l1(v, radius):
    sizes, theta = np.abs(v), 0.0
    active = np.ones(len(v), bool)
    while sizes.sum() > radius:
        theta = (sizes[active].sum() - radius) / active.sum()
        if (sizes[active] > theta).all():
            break
        active &= sizes > theta
    return np.where(active, v - theta * np.sign(v), 0.0)


class Selector:
    __slots__ = ("_fitters", "_lams", "coef_", "errors_", "lam_", "name_")

    def __init__(self, fitters, lams):
        self._fitters, self._lams = dict(fitters), [float(lam) for lam in lams]

    def fit(self, X, y, folds):
        least, self.errors_ = np.inf, {name: [] for name in sorted(self._fitters)}
        for lam in self._lams:
            for name, errors in self.errors_.items():
                errors.append(cv_error(self._fitters[name], X, y, folds, lam))
                if errors[-1] < least:
                    least, self.name_, self.lam_ = errors[-1], name, lam
        self.coef_ = list(self._fitters[self.name_](X, y, self.lam_))
        return self

    def predict(self, X):
        return [row @ self.coef_ for row in X]
