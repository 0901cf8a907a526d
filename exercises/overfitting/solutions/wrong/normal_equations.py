"""Fits through the Gram matrix of the design."""

import numpy as np

FINDING = "normal-equations"


def poly_fit(t, y, degree):
    A = poly_design(t, degree)
    return np.linalg.solve(A.T @ A, A.T @ y)
