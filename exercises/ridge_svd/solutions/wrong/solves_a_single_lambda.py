"""Saves itself the SVD when there is only one lambda."""

import numpy as np

FINDING = "normal-equations"


def ridge_path(A, b, lams):
    if len(lams) == 1:
        return np.linalg.solve(A.T @ A + lams[0] * np.eye(A.shape[1]), A.T @ b)[None]
    U, s, Vt = np.linalg.svd(A, full_matrices=False)
    return (s / (s**2 + lams[:, None]) * (U.T @ b)) @ Vt
