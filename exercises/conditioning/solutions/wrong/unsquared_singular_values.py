"""Adds lam to the singular values themselves."""

import numpy as np

FINDING = "wrong-result"
NEAR_MISS = (
    "Your results are exactly those of adding lam to the singular values of A without squaring them first."
)


def ridge_condition(A, lam):
    s = np.linalg.svd(A, compute_uv=False)
    return (s[0] + lam) / ((s[-1] if A.shape[0] >= A.shape[1] else 0) + lam)
