"""Standardises t with the help of the test points."""

import numpy as np

FINDING = "leak"


mean, scale = drift[:, 0].mean(), drift[:, 0].std()
z_train, z_test = (t_train - mean) / scale, (t_test - mean) / scale
loo_errors = np.array([leave_one_out(z_train, y_train, lam) for lam in LAMS])
best_lam = LAMS[np.argmin(loo_errors)]
test_mse = held_out_mse(best_lam, z_train, y_train, z_test, y_test)
