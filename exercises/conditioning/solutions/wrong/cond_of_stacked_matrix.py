"""Gives the stacked matrix to numpy.linalg.cond."""

import numpy as np

FINDING = "forbidden-call"


def ridge_condition(A, lam):
    return np.linalg.cond(np.vstack([A, np.sqrt(lam) * np.eye(A.shape[1])])) ** 2
