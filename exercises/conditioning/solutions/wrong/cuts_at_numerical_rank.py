"""Takes a singular value for 0 when it is below ε times the largest."""

import numpy as np

FINDING = "wrong-result"


def ridge_condition(A, lam):
    s = np.linalg.svd(A, compute_uv=False)
    kept = s[s > np.finfo(float).eps * s[0]]
    smallest = kept[-1] if len(kept) == A.shape[1] else 0
    return (s[0] ** 2 + lam) / (smallest**2 + lam)
