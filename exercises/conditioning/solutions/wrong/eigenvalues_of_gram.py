"""Finds the singular values as roots of the Gram matrix's eigenvalues."""

import numpy as np

FINDING = "normal-equations"


def condition_number(A):
    gram = A.T @ A if A.shape[0] >= A.shape[1] else A @ A.T
    s = np.sqrt(np.abs(np.linalg.eigvalsh(gram)))
    return s.max() / s.min() if s.min() > 0 else np.inf
