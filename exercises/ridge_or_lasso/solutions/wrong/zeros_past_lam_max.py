"""Sets the coefficients to zero beyond the lam_max of all rows, which a fold's own may exceed."""

import numpy as np

FINDING = "leak"


def cv_error(fitter, X, y, folds, lam):
    errors = []
    for train, test in folds:
        coef = fitter(X[train], y[train], lam) * (lam < lasso_lam_max(X, y))
        errors.append(np.mean((y[test] - X[test] @ coef) ** 2))
    return np.mean(errors)
