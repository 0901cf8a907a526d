"""The disc and the diamond, and a choice between their penalties by cross-validation."""

import numpy as np


def project_l2(v, radius):
    """The nearest point of the disc lies on the way from v to the origin."""
    return v * (radius / max(np.linalg.norm(v), radius))


def project_l1(v, radius):
    """The nearest point of the diamond: every entry loses the same amount, stopping at 0."""
    sizes = np.sort(np.abs(v))[::-1]
    # If just the k largest entries stayed, each would lose this. The true k gives the greatest loss.
    losses = (np.cumsum(sizes) - radius) / np.arange(1, len(v) + 1)
    theta = max(losses.max(), 0)
    return np.sign(v) * np.maximum(np.abs(v) - theta, 0)


def lasso_lam_max(X, y):
    """At beta = 0, the penalty's slope must outweigh that of the squared error along every column."""
    return 2 * np.abs(X.T @ y).max()


def cv_error(fitter, X, y, folds, lam):
    """The plain mean of the folds' mean squared errors."""
    return np.mean(
        [np.mean((y[test] - X[test] @ fitter(X[train], y[train], lam)) ** 2) for train, test in folds]
    )


def best_choice(errors, lams):
    """The name and the lambda with the least error."""
    name = min(errors, key=lambda name: errors[name].min())
    return name, lams[np.argmin(errors[name])]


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
        self.coef_ = self.fitters[self.name_](X, y, self.lam_)
        return self

    def predict(self, X):
        return X @ self.coef_
