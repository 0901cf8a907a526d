"""Takes the last singular value of a wide matrix for the smallest eigenvalue's root."""

import numpy as np

FINDING = "wrong-result"
NEAR_MISS = (
    "Your results are exactly those of overlooking that AᵀA has the eigenvalue 0 when A is wide, although "
    "the SVD lists no singular value for it."
)


def ridge_condition(A, lam):
    s = np.linalg.svd(A, compute_uv=False)
    return (s[0] ** 2 + lam) / (s[-1] ** 2 + lam)
