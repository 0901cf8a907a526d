"""Returns the rows in rising order of lambda."""

import numpy as np

FINDING = "wrong-result"
NEAR_MISS = "Your results are exactly those of sorting lams instead of keeping the order given."


def ridge_path(A, b, lams):
    U, s, Vt = np.linalg.svd(A, full_matrices=False)
    return np.array([Vt.T @ (filter_factors(s, lam) * (U.T @ b)) for lam in sorted(lams)])
