"""Divides by the length of an all-zero column, which gives NaN."""

import numpy as np

FINDING = "wrong-result"


def lasso(X, y, lam):
    beta = np.zeros(X.shape[1])
    for _ in range(200):
        for j, size in enumerate(np.sum(X**2, axis=0)):
            beta[j] = soft_threshold(X[:, j] @ (y - X @ beta) + size * beta[j], lam / 2) / size
    return beta
