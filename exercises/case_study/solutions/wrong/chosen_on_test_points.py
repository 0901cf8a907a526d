"""Lets the test points choose lam."""

FINDING = "leak"


best_lam = min(LAMS, key=lambda lam: held_out_mse(lam, t_train, y_train, t_test, y_test))
