"""Turns the caller's y_test into residuals, fit after fit."""

import numpy as np

FINDING = "mutates-input"


def error_curves(t_train, y_train, t_test, y_test, degrees):
    train_mse, test_mse, previous = [], [], 0
    for degree in degrees:
        coef = poly_fit(t_train, y_train, degree)
        train_mse.append(np.mean((poly_design(t_train, degree) @ coef - y_train) ** 2))
        predicted = poly_design(t_test, degree) @ coef
        y_test -= predicted - previous
        previous = predicted
        test_mse.append(np.mean(y_test**2))
    return train_mse, test_mse
