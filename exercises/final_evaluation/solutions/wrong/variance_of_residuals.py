"""Scores by the variance of the residuals, which couples the scored rows but is no leak."""

import numpy as np

FINDING = "wrong-result"


def held_out_mse(X, y, train, test, lam):
    return np.var(y[test] - standardised_ridge(X[train], y[train], X[test], lam))
