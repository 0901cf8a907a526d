"""Condition numbers from singular values, and what they cost in digits."""

import numpy as np


def condition_number(A):
    """The largest singular value over the smallest; inf when the smallest is 0."""
    s = np.linalg.svd(A, compute_uv=False)
    return float(s[0] / s[-1]) if s[-1] > 0 else np.inf


def digits_left(kappa):
    """How many of float64's 16 digits survive a condition number of kappa."""
    return max(16 - float(np.log10(kappa)), 0.0)


def ridge_condition(A, lam):
    """The condition number of A^T A + lam I, whose eigenvalues are s^2 + lam."""
    rows, columns = A.shape
    s = np.linalg.svd(A, compute_uv=False)
    # A wide matrix sends some direction to zero, although the SVD lists no value for it.
    smallest = s[-1] if rows >= columns else 0.0
    return float((s[0] ** 2 + lam) / (smallest**2 + lam))
