"""Measures the change without its absolute value."""

import numpy as np

FINDING = "wrong-result"


def lasso(X, y, lam):
    beta, norms = np.zeros(X.shape[1]), np.sum(X**2, axis=0)
    for _ in range(1000):
        before = beta.copy()
        for j in np.flatnonzero(norms):
            beta[j] = soft_threshold(X[:, j] @ (y - X @ beta) + norms[j] * beta[j], lam / 2) / norms[j]
        if np.max(beta - before) < 1e-10:
            break
    return beta
