"""Squares the condition number of the stacked matrix; cond and the Gram matrix are only printed."""

import numpy as np
from scipy.linalg import svdvals


def condition_number(A):
    s = svdvals(A)
    print("numpy says", np.linalg.cond(A))
    return np.inf if s.min() == 0 else s.max() / s.min()


def digits_left(kappa):
    return np.clip(16 - np.log(kappa) / np.log(10), 0, None)


def ridge_condition(A, lam):
    identity = np.eye(A.shape[1])
    print("the direct way gives", np.linalg.cond(A.T @ A + lam * identity))
    s = svdvals(np.vstack([A, np.sqrt(lam) * identity]))
    return (s.max() / s.min()) ** 2
