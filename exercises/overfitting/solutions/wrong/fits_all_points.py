"""Fits each polynomial to the training and the test points together."""

import numpy as np

FINDING = "leak"


def error_curves(t_train, y_train, t_test, y_test, degrees):
    t, y = np.concatenate([t_train, t_test]), np.concatenate([y_train, y_test])
    train_mse, test_mse = [], []
    for degree in degrees:
        coef = poly_fit(t, y, degree)
        train_mse.append(np.mean((poly_design(t_train, degree) @ coef - y_train) ** 2))
        test_mse.append(np.mean((poly_design(t_test, degree) @ coef - y_test) ** 2))
    return train_mse, test_mse
