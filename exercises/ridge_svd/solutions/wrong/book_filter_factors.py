"""Returns the share of each direction that is kept, and divides by s later."""

import numpy as np

FINDING = "wrong-result"
NEAR_MISS = (
    "Your results are exactly those of s² / (s² + lam), which many books call the filter factor; here the "
    "numerator is s."
)


def filter_factors(s, lam):
    return np.divide(s**2, s**2 + lam, out=np.zeros(len(s)), where=s > 0)


def ridge_path(A, b, lams):
    U, s, Vt = np.linalg.svd(A, full_matrices=False)
    return np.array([Vt.T @ (s / (s**2 + lam) * (U.T @ b)) for lam in lams])
