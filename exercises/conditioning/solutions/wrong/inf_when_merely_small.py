"""Calls a matrix singular as soon as its smallest singular value is close to 0."""

import numpy as np

FINDING = "wrong-result"


def condition_number(A):
    s = np.linalg.svd(A, compute_uv=False)
    return np.inf if np.isclose(s[-1], 0) else s[0] / s[-1]
