"""Divides by the filter factors, as if they were the singular values."""

import numpy as np

FINDING = "wrong-result"


def ridge_path(A, b, lams):
    U, s, Vt = np.linalg.svd(A, full_matrices=False)
    return [Vt.T @ (U.T @ b / filter_factors(s, lam)) for lam in lams]
