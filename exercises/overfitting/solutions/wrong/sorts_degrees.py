"""Reports the degrees in rising order."""

import numpy as np

FINDING = "wrong-result"
NEAR_MISS = "Your results are exactly those of sorting the degrees instead of keeping the order given."


def error_curves(t_train, y_train, t_test, y_test, degrees):
    train_mse, test_mse = [], []
    for degree in sorted(degrees):
        coef = poly_fit(t_train, y_train, degree)
        train_mse.append(np.mean((poly_design(t_train, degree) @ coef - y_train) ** 2))
        test_mse.append(np.mean((poly_design(t_test, degree) @ coef - y_test) ** 2))
    return train_mse, test_mse
