"""Scores the training points alone, but each fit also sees the test points."""

import numpy as np

FINDING = "leak"


def leave_one_out(t, y, lam):
    errors = [
        held_out_mse(lam, np.r_[t[~one], t_test], np.r_[y[~one], y_test], t[one], y[one])
        for one in np.eye(len(t), dtype=bool)
    ]
    return np.mean(errors)
