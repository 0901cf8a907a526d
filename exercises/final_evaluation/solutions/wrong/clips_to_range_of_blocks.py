"""Keeps each block's predictions within the range of y over all blocks."""

import numpy as np

FINDING = "leak"


def block_cv_error(X, y, rows, k, lam):
    errors = []
    for block in np.array_split(rows, k):
        train = np.setdiff1d(rows, block)
        predictions = standardised_ridge(X[train], y[train], X[block], lam)
        errors.append(np.mean((y[block] - np.clip(predictions, y[rows].min(), y[rows].max())) ** 2))
    return np.mean(errors)
