"""Thresholds at lam."""

import numpy as np

FINDING = "wrong-result"
NEAR_MISS = (
    "Your results are exactly those of a threshold twice too large: it suits half the sum of squares, and "
    "here the sum is not halved."
)


def lasso(X, y, lam):
    beta = np.zeros(X.shape[1])
    sizes = np.sum(X**2, axis=0)
    for _ in range(200):
        for j in np.flatnonzero(sizes):
            beta[j] = soft_threshold(X[:, j] @ (y - X @ beta) + sizes[j] * beta[j], lam) / sizes[j]
    return beta
