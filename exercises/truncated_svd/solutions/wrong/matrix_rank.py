"""Leaves the counting to matrix_rank."""

import numpy as np

FINDING = "forbidden-call"


def numerical_rank(A, rtol):
    return np.linalg.matrix_rank(A, rtol=rtol)
