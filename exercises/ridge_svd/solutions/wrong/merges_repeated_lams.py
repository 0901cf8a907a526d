"""Collects the rows in a dict, which holds a repeated lambda once."""

import numpy as np

FINDING = "wrong-result"


def ridge_path(A, b, lams):
    U, s, Vt = np.linalg.svd(A, full_matrices=False)
    rows = {lam: Vt.T @ (filter_factors(s, lam) * (U.T @ b)) for lam in lams}
    return np.array(list(rows.values()))
