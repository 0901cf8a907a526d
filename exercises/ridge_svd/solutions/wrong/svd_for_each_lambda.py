"""Repeats the SVD inside the loop."""

import numpy as np

FINDING = "too-much-work"


def ridge_path(A, b, lams):
    rows = []
    for lam in lams:
        U, s, Vt = np.linalg.svd(A, full_matrices=False)
        rows.append(Vt.T @ (filter_factors(s, lam) * (U.T @ b)))
    return np.array(rows)
