"""Leaves out every row with the same t."""

import numpy as np

FINDING = "wrong-result"
NEAR_MISS = (
    "Your results are exactly those of leaving out every point with the same t, instead of one row at a time."
)


def leave_one_out(t, y, lam):
    return np.mean([held_out_mse(lam, t[t != x], y[t != x], t[[i]], y[i]) for i, x in enumerate(t)])
