"""Returns one column for each lambda."""

import numpy as np

FINDING = "wrong-result"
NEAR_MISS = "Your results are exactly those of giving each lambda a column instead of a row."


def ridge_path(A, b, lams):
    U, s, Vt = np.linalg.svd(A, full_matrices=False)
    return np.column_stack([Vt.T @ (filter_factors(s, lam) * (U.T @ b)) for lam in lams])
