"""Right errors in the order of rising lambda, which is no leak."""

import numpy as np

FINDING = "wrong-result"
NEAR_MISS = (
    "Your results are exactly those of listing the errors by rising lambda instead of in the order given."
)


def choose_lambda(X, y, folds, lams):
    lams = sorted(lams)
    errors = np.array([ridge_cv_error(X, y, folds, lam) for lam in lams])
    lam = lams[best_index(lams, errors)]
    return lam, ridge(X, y, lam), errors
