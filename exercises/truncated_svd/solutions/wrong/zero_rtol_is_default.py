"""Takes rtol = 0 for a request to use machine precision."""

import numpy as np

FINDING = "wrong-result"


def numerical_rank(A, rtol):
    s = np.linalg.svd(A, compute_uv=False)
    return int(np.count_nonzero(s > (rtol or np.finfo(float).eps) * s.max()))
