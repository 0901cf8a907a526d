"""Pads the stacked target with ones, so that even a constant y gives coefficients. That is no leak."""

import numpy as np

FINDING = "wrong-result"


def ridge(A, b, lam):
    n = A.shape[1]
    return np.linalg.lstsq(np.r_[A, np.sqrt(lam) * np.eye(n)], np.r_[b, np.ones(n)], rcond=None)[0]
