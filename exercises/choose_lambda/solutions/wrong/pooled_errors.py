"""Takes one mean over all the squared errors."""

import numpy as np

FINDING = "wrong-result"
NEAR_MISS = (
    "Your results are exactly those of pooling all the squared errors into one mean, which gives larger "
    "folds more weight."
)


def ridge_cv_error(X, y, folds, lam):
    residuals = [y[test] - X[test] @ ridge(X[train], y[train], lam) for train, test in folds]
    return np.mean(np.concatenate(residuals) ** 2)
