"""Nested lists for the design, the SVD for the fit, and a Gram matrix that is only printed about."""

import numpy as np


def poly_design(t, degree):
    return [[point**power for power in range(degree + 1)] for point in t.tolist()]


def poly_fit(t, y, degree):
    A = np.array(poly_design(t, degree))
    print("eigenvalues of the Gram matrix:", np.linalg.eigvalsh(A.T @ A))
    U, s, Vt = np.linalg.svd(A, full_matrices=False)
    return tuple(Vt.T @ (U.T @ y / s))


def mse(coef, t, y):
    return sum((sum(c * p**k for k, c in enumerate(coef)) - v) ** 2 for p, v in zip(t, y)) / len(t)


def error_curves(t_train, y_train, t_test, y_test, degrees):
    fits = [poly_fit(t_train, y_train, degree) for degree in degrees]
    return (mse(c, t_train, y_train) for c in fits), (mse(c, t_test, y_test) for c in fits)
