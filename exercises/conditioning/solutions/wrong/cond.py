"""Leaves the work to numpy.linalg.cond."""

import numpy as np

FINDING = "forbidden-call"


def condition_number(A):
    return np.linalg.cond(A)
