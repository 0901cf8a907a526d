"""Takes the square root of each mean squared error."""

import numpy as np

FINDING = "wrong-result"
NEAR_MISS = "Your results are exactly those of taking the square root of each MSE."


def error_curves(t_train, y_train, t_test, y_test, degrees):
    train_mse, test_mse = [], []
    for degree in degrees:
        coef = poly_fit(t_train, y_train, degree)
        train_mse.append(np.mean((poly_design(t_train, degree) @ coef - y_train) ** 2))
        test_mse.append(np.mean((poly_design(t_test, degree) @ coef - y_test) ** 2))
    return np.sqrt(train_mse), np.sqrt(test_mse)
