"""Factorises in float32."""

import numpy as np

FINDING = "unstable"


def ridge_path(A, b, lams):
    U, s, Vt = np.linalg.svd(A.astype(np.float32), full_matrices=False)
    return np.array([Vt.T @ (filter_factors(s, lam) * (U.T @ b)) for lam in lams])
