"""Weights each block's error by its size."""

import numpy as np

FINDING = "wrong-result"
NEAR_MISS = (
    "Your results are exactly those of pooling all the squared errors into one mean, which gives larger "
    "folds more weight."
)


def block_cv_error(X, y, rows, k, lam):
    blocks = np.array_split(rows, k)
    errors = [held_out_mse(X, y, np.setdiff1d(rows, block), block, lam) for block in blocks]
    return np.average(errors, weights=[len(block) for block in blocks])
