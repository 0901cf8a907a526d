"""Counts the roots of the Gram matrix's eigenvalues."""

import numpy as np

FINDING = "normal-equations"


def numerical_rank(A, rtol):
    s = np.sqrt(np.maximum(np.linalg.eigvalsh(A.T @ A), 0))
    return np.sum(s > rtol * s.max())
