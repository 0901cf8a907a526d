"""Builds the ridge matrix in order to measure it."""

import numpy as np

FINDING = "normal-equations"


def ridge_condition(A, lam):
    return condition_number(A.T @ A + lam * np.eye(A.shape[1]))
