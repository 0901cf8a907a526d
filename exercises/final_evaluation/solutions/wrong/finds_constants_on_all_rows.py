"""Asks all rows whether a column is constant, and so divides by 0 where only the training rows are."""

import numpy as np

FINDING = "leak"


def held_out_mse(X, y, train, test, lam):
    Z = (X - X[train].mean(axis=0)) / (X[train].std(axis=0) + (X.std(axis=0) == 0))
    coef = ridge(np.nan_to_num(Z[train]), y[train] - y[train].mean(), lam)
    return float(np.mean((y[test] - Z[test] @ coef - y[train].mean()) ** 2))
