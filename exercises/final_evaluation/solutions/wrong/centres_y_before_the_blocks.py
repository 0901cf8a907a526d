"""Uses the mean of y over all blocks as each fold's intercept."""

import numpy as np

FINDING = "leak"


def block_cv_error(X, y, rows, k, lam):
    centred = y - y[rows].mean()
    errors = []
    for block in np.array_split(rows, k):
        train = np.setdiff1d(rows, block)
        Z = (X - X[train].mean(axis=0)) / column_scales(X[train])
        errors.append(np.mean((centred[block] - Z[block] @ ridge(Z[train], centred[train], lam)) ** 2))
    return np.mean(errors)
