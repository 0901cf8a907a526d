"""Solves the normal equations for each lambda."""

import numpy as np

FINDING = "normal-equations"


def ridge_path(A, b, lams):
    return np.array([np.linalg.solve(A.T @ A + lam * np.eye(A.shape[1]), A.T @ b) for lam in lams])
