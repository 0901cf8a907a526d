"""Ridge regression by the SVD: one factorisation gives the solution for every lambda."""

import numpy as np


def filter_factors(s, lam):
    """s / (s^2 + lam) for each singular value, and 0 where s is 0."""
    return np.divide(s, s**2 + lam, out=np.zeros(np.shape(s)), where=s > 0)


def ridge_path(A, b, lams):
    """One row for each of lams: the x that minimises ||Ax - b||^2 + lam ||x||^2."""
    U, s, Vt = np.linalg.svd(A, full_matrices=False)
    coordinates = U.T @ b
    return np.array([Vt.T @ (filter_factors(s, lam) * coordinates) for lam in lams])
