"""Divides by standard deviations that include the test rows."""

import numpy as np

FINDING = "leak"


def held_out_mse(X, y, train, test, lam):
    Z, level = (X - X[train].mean(axis=0)) / column_scales(X), y[train].mean()
    return np.mean((y[test] - level - Z[test] @ ridge(Z[train], y[train] - level, lam)) ** 2)
