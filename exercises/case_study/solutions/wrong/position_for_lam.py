"""Gives the position in the grid."""

import numpy as np

FINDING = "wrong-result"


best_lam = np.argmin(loo_errors)
test_mse = held_out_mse(LAMS[best_lam], t_train, y_train, t_test, y_test)
