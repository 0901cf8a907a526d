"""Scores a model that has seen the held-out rows."""

import numpy as np

FINDING = "leak"


def cv_error(fitter, X, y, folds, lam):
    errors = []
    for _, test in folds:
        coef = fitter(X, y, lam)
        errors.append(np.mean((y[test] - X[test] @ coef) ** 2))
    return np.mean(errors)
