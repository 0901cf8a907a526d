"""Stacks lam·I under A, where its square root belongs."""

import numpy as np

FINDING = "wrong-result"
NEAR_MISS = (
    "Your results are exactly those of a penalty of lam squared, as when lam stands where sqrt(lam) belongs."
)


def ridge(A, b, lam):
    n = A.shape[1]
    return np.linalg.lstsq(np.vstack([A, lam * np.eye(n)]), np.concatenate([b, np.zeros(n)]), rcond=None)[0]
