"""Minimises scikit-learn's objective, with lam as its alpha."""

import numpy as np

FINDING = "wrong-result"
NEAR_MISS = (
    "Your results are exactly those of treating lam as scikit-learn's alpha, whose objective divides the "
    "sum of squares by 2n."
)


def lasso(X, y, lam):
    beta = np.zeros(X.shape[1])
    sizes = np.mean(X**2, axis=0)
    for _ in range(200):
        for j in np.flatnonzero(sizes):
            beta[j] = soft_threshold(np.mean(X[:, j] * (y - X @ beta)) + sizes[j] * beta[j], lam) / sizes[j]
    return beta
