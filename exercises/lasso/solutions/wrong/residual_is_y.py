"""Keeps its running residual in the caller's y."""

import numpy as np

FINDING = "mutates-input"


def lasso(X, y, lam):
    beta, residual = np.zeros(X.shape[1]), y
    sizes = np.sum(X**2, axis=0)
    for _ in range(200):
        for j in np.flatnonzero(sizes):
            residual += X[:, j] * beta[j]
            beta[j] = soft_threshold(X[:, j] @ residual, lam / 2) / sizes[j]
            residual -= X[:, j] * beta[j]
    return beta
