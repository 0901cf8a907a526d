"""Centres the data, as scikit-learn's Ridge does by default."""

import numpy as np

FINDING = "wrong-result"
NEAR_MISS = (
    "Your results are exactly those of ridge with an intercept, the default in scikit-learn; this "
    "exercise has none."
)


def choose_lambda(X, y, folds, lams):
    errors = np.zeros(len(lams))
    for train, test in folds:
        A, b = X - X[train].mean(axis=0), y - y[train].mean()
        errors += [ridge_cv_error(A, b, [(train, test)], lam) / len(folds) for lam in lams]
    lam = lams[best_index(lams, errors)]
    return lam, ridge(X - X.mean(axis=0), y - y.mean(), lam), errors
