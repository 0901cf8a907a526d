"""Writes the factors over the caller's singular values."""

import numpy as np

FINDING = "mutates-input"


def filter_factors(s, lam):
    s[s > 0] /= s[s > 0] ** 2 + lam
    return s


def ridge_path(A, b, lams):
    U, s, Vt = np.linalg.svd(A, full_matrices=False)
    return np.array([Vt.T @ (filter_factors(s.copy(), lam) * (U.T @ b)) for lam in lams])
