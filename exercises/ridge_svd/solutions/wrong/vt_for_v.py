"""Takes the SVD's third factor for V."""

import numpy as np

FINDING = "wrong-result"
NEAR_MISS = (
    "Your results are exactly those of taking the SVD's third factor for V; numpy returns its transpose."
)


def ridge_path(A, b, lams):
    U, s, V = np.linalg.svd(A)
    k = len(s)
    return np.array([V[:, :k] @ (filter_factors(s, lam) * (U[:, :k].T @ b)) for lam in lams])
