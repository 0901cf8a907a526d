"""Multiplies the Frobenius norms of A and of its inverse."""

import numpy as np

FINDING = "wrong-result"
NEAR_MISS = (
    "Your results are exactly those of the Frobenius norm, which numpy.linalg.norm takes by default; this "
    "condition number uses the 2-norm."
)


def condition_number(A):
    s = np.linalg.svd(A, compute_uv=False)
    return np.linalg.norm(s) * np.linalg.norm(1 / s) if s[-1] > 0 else np.inf
