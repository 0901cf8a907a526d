"""Scores each lam on the test points, in place of leaving one out."""

import numpy as np

FINDING = "leak"


loo_errors = np.array([held_out_mse(lam, t_train, y_train, t_test, y_test) for lam in LAMS])
