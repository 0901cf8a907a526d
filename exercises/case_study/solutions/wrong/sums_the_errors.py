"""Adds the leave-one-out errors up."""

import numpy as np

FINDING = "wrong-result"
NEAR_MISS = "Your results are exactly those of summing the 30 squared errors instead of taking their mean."


loo_errors = np.array([len(t_train) * leave_one_out(t_train, y_train, lam) for lam in LAMS])
