"""Polynomial fits: a higher degree always fits the training points better, but not new ones."""

import numpy as np
from scipy.linalg import solve_triangular


def poly_design(t, degree):
    """The matrix whose columns are 1, t, t^2, ..., t^degree."""
    return np.column_stack([t**power for power in range(degree + 1)])


def poly_fit(t, y, degree):
    """The least-squares coefficients, lowest power first."""
    Q, R = np.linalg.qr(poly_design(t, degree))
    return solve_triangular(R, Q.T @ y)


def error_curves(t_train, y_train, t_test, y_test, degrees):
    """For each degree, the mean squared error of one fit on the training and on the test points."""
    train_mse, test_mse = [], []
    for degree in degrees:
        coef = poly_fit(t_train, y_train, degree)
        train_mse.append(np.mean((poly_design(t_train, degree) @ coef - y_train) ** 2))
        test_mse.append(np.mean((poly_design(t_test, degree) @ coef - y_test) ** 2))
    return np.array(train_mse), np.array(test_mse)
