"""Returns the position of the last singular value that counts, which is one less than their number."""

import numpy as np

FINDING = "wrong-result"


def numerical_rank(A, rtol):
    s = np.linalg.svd(A, compute_uv=False)
    return int(np.flatnonzero(s > rtol * s[0]).max(initial=0))
