"""Scores each test part with coefficients fitted to every row."""

import numpy as np

FINDING = "leak"


def ridge_cv_error(X, y, folds, lam):
    residuals = y - X @ ridge(X, y, lam)
    return np.mean([np.mean(residuals[test] ** 2) for _, test in folds])
