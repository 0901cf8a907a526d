"""Gives the position in the grid."""

import numpy as np

FINDING = "wrong-result"
NEAR_MISS = "Your results are exactly those of giving the position in LAMS instead of the value."


best_lam = np.argmin(loo_errors)
test_mse = held_out_mse(LAMS[best_lam], t_train, y_train, t_test, y_test)
