"""The final model has seen the test points."""

FINDING = "leak"


test_mse = held_out_mse(best_lam, drift[:, 0], drift[:, 1], t_test, y_test)
