"""Visits each coefficient once."""

import numpy as np

FINDING = "wrong-result"
NEAR_MISS = "Your results are exactly those of stopping after a single sweep over the coefficients."


def lasso(X, y, lam):
    beta = np.zeros(X.shape[1])
    sizes = np.sum(X**2, axis=0)
    for j in np.flatnonzero(sizes):
        beta[j] = soft_threshold(X[:, j] @ (y - X @ beta), lam / 2) / sizes[j]
    return beta
