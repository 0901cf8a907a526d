"""Drops singular values that are small but still carry the solution when lam is smaller yet."""

import numpy as np

FINDING = "unstable"


def ridge_path(A, b, lams):
    U, s, Vt = np.linalg.svd(A, full_matrices=False)
    s = np.where(s > 1e-7 * s[0], s, 0)
    return np.array([Vt.T @ (filter_factors(s, lam) * (U.T @ b)) for lam in lams])
