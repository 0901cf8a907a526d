"""Gets the training means by subtracting the held-out rows from totals over all rows."""

import numpy as np


def held_out_mse(X, y, train, test, lam):
    mean = (X.sum(axis=0) - np.delete(X, train, axis=0).sum(axis=0)) / len(train)
    level = (y.sum() - np.delete(y, train).sum()) / len(train)
    Z = (X - mean) / column_scales(X[train])
    return np.mean((y[test] - level - Z[test] @ ridge(Z[train], y[train] - level, lam)) ** 2)
