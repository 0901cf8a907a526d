"""Lets scikit-learn score each fold."""

import numpy as np
from sklearn.metrics import mean_squared_error

FINDING = "forbidden-call"


def cv_error(fit, X, y, folds):
    return np.mean([mean_squared_error(y[test], fit(X[train], y[train])(X[test])) for train, test in folds])
