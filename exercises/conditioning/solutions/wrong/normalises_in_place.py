"""Rescales the caller's matrix before the SVD."""

import numpy as np

FINDING = "mutates-input"


def condition_number(A):
    A /= np.linalg.norm(A) or 1
    s = np.linalg.svd(A, compute_uv=False)
    return s[0] / s[-1] if s[-1] > 0 else np.inf
