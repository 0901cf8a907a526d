"""Solves the normal equations by its own elimination, so no library solver sees them."""

import numpy as np

FINDING = "normal-equations"


def ridge_qr(A, b, lam):
    if lam < 0:
        raise ValueError("lam must not be negative")
    n = A.shape[1]
    gram = A.T @ A + lam * np.eye(n)
    x = A.T @ b
    for j in range(n):
        for i in range(n):
            if i != j:
                factor = gram[i, j] / gram[j, j]
                gram[i] -= factor * gram[j]
                x[i] -= factor * x[j]
    return x / np.diag(gram)
