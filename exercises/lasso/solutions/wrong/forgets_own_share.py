"""Thresholds the whole residual, without first giving back what the coefficient explains."""

import numpy as np

FINDING = "wrong-result"


def lasso(X, y, lam):
    beta, norms = np.zeros(X.shape[1]), np.sum(X**2, axis=0)
    for _ in range(100):
        for j in np.flatnonzero(norms):
            beta[j] = soft_threshold(X[:, j] @ (y - X @ beta), lam / 2) / norms[j]
    return beta
