"""Refits on the rows that the folds name, which need not be all of them."""

import numpy as np

FINDING = "wrong-result"


def choose_lambda(X, y, folds, lams):
    errors = np.array([ridge_cv_error(X, y, folds, lam) for lam in lams])
    lam = lams[best_index(lams, errors)]
    rows = np.unique(np.concatenate([part for fold in folds for part in fold]))
    return lam, ridge(X[rows], y[rows], lam), errors
