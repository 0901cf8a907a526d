"""Skips every constant column, although only one of zeros has nothing to add."""

import numpy as np

FINDING = "wrong-result"


def lasso(X, y, lam):
    beta, norms = np.zeros(X.shape[1]), np.sum(X**2, axis=0)
    for _ in range(120):
        for j in np.flatnonzero(np.ptp(X, axis=0)):
            beta[j] = soft_threshold(X[:, j] @ (y - X @ beta) + norms[j] * beta[j], lam / 2) / norms[j]
    return beta
