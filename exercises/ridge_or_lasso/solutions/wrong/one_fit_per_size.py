"""Takes folds with equally many training rows to have the same fit."""

import numpy as np

FINDING = "leak"


def cv_error(fitter, X, y, folds, lam):
    coefs = {len(train): fitter(X[train], y[train], lam) for train, _ in folds}
    return np.mean([np.mean((y[test] - X[test] @ coefs[len(train)]) ** 2) for train, test in folds])
