"""Takes a singular value below a fixed size for 0."""

import numpy as np

FINDING = "wrong-result"


def ridge_condition(A, lam):
    s = np.r_[np.linalg.svd(A, compute_uv=False), np.zeros(A.shape[1])][: A.shape[1]]
    s[s < 1e-14] = 0
    return (s[0] ** 2 + lam) / (s[-1] ** 2 + lam)
