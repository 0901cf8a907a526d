"""Sorts the caller's lams to find the largest of the tied values."""

import numpy as np

FINDING = "mutates-input"


def choose_lambda(X, y, folds, lams):
    errors = np.array([ridge_cv_error(X, y, folds, lam) for lam in lams])
    error_of = dict(zip(lams, errors))
    lams.sort()
    lam = min(lams[::-1], key=error_of.get)
    return lam, ridge(X, y, lam), errors
