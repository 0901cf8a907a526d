"""Divides without looking, which gives NaN for the zero matrix."""

import numpy as np

FINDING = "wrong-result"


def condition_number(A):
    s = np.linalg.svd(A, compute_uv=False)
    return s[0] / s[-1]
