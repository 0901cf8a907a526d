"""Takes one mean over all the squared errors."""

import numpy as np

FINDING = "wrong-result"
NEAR_MISS = (
    "Your results are exactly those of pooling all the squared errors into one mean, which gives larger "
    "folds more weight."
)


def cv_error(fit, X, y, folds):
    residuals = [y[test] - fit(X[train], y[train])(X[test]) for train, test in folds]
    return np.mean(np.concatenate(residuals) ** 2)
