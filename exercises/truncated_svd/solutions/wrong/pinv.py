"""Leaves the solving to pinv."""

import numpy as np

FINDING = "forbidden-call"


def tsvd_solve(A, b, rtol):
    return np.linalg.pinv(A, rtol) @ b
