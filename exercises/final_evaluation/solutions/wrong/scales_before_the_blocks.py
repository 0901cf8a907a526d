"""Sets the test rows aside properly, but learns the scales from all blocks together."""

import numpy as np

FINDING = "leak"


def block_cv_error(X, y, rows, k, lam):
    errors = []
    for block in np.array_split(rows, k):
        train = np.setdiff1d(rows, block)
        Z, level = (X - X[train].mean(axis=0)) / column_scales(X[rows]), y[train].mean()
        errors.append(np.mean((y[block] - level - Z[block] @ ridge(Z[train], y[train] - level, lam)) ** 2))
    return np.mean(errors)
