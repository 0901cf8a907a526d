"""Factorises once, but the Gram matrix."""

import numpy as np

FINDING = "normal-equations"


def ridge_path(A, b, lams):
    eigenvalues, V = np.linalg.eigh(A.T @ A)
    return np.array([V @ (V.T @ (A.T @ b) / (eigenvalues + lam)) for lam in lams])
