"""Returns the coefficients of the last fold."""

import numpy as np

FINDING = "wrong-result"
NEAR_MISS = (
    "Your results are exactly those of returning the last fold's coefficients instead of refitting on all"
    " rows."
)


def choose_lambda(X, y, folds, lams):
    errors = np.array([ridge_cv_error(X, y, folds, lam) for lam in lams])
    lam = lams[best_index(lams, errors)]
    train, _ = folds[-1]
    return lam, ridge(X[train], y[train], lam), errors
