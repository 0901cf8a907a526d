"""Solves the textbook formula as it is written."""

import numpy as np

FINDING = "normal-equations"


def ridge_qr(A, b, lam):
    if lam < 0:
        raise ValueError("lam must not be negative")
    gram = A.T @ A + lam * np.eye(A.shape[1])
    return np.linalg.solve(gram, A.T @ b)
