"""Fits once, on the first fold, and scores every fold with that model."""

import numpy as np

FINDING = "leak"


def ridge_cv_error(X, y, folds, lam):
    train, _ = folds[0]
    coef = ridge(X[train], y[train], lam)
    return np.mean([np.mean((y[test] - X[test] @ coef) ** 2) for _, test in folds])
