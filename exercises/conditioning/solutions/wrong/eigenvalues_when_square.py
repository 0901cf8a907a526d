"""Takes a square matrix's eigenvalues for its singular values."""

import numpy as np

FINDING = "wrong-result"


def condition_number(A):
    square = A.shape[0] == A.shape[1]
    s = np.abs(np.linalg.eigvals(A)) if square else np.linalg.svd(A, compute_uv=False)
    return s.max() / s.min() if s.min() > 0 else np.inf
