"""Deals the rows out in turn instead of cutting consecutive blocks."""

import numpy as np

FINDING = "wrong-result"


def block_cv_error(X, y, rows, k, lam):
    blocks = [rows[first::k] for first in range(k)]
    return np.mean([held_out_mse(X, y, np.setdiff1d(rows, block), block, lam) for block in blocks])
