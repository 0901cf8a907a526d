"""Takes the eigenvalues of a symmetric matrix, and forgets that they may be negative."""

import numpy as np

FINDING = "wrong-result"


def condition_number(A):
    s = np.linalg.eigvalsh(A)[::-1] if np.array_equal(A, A.T) else np.linalg.svd(A, compute_uv=False)
    return s[0] / s[-1] if s[-1] else np.inf
