"""Drops the columns that look useless at the start, and never looks at them again."""

import numpy as np

FINDING = "wrong-result"


def lasso(X, y, lam):
    beta, norms = np.zeros(X.shape[1]), np.sum(X**2, axis=0)
    for _ in range(120):
        for j in np.flatnonzero(np.abs(X.T @ y) > lam / 2):
            beta[j] = soft_threshold(X[:, j] @ (y - X @ beta) + norms[j] * beta[j], lam / 2) / norms[j]
    return beta
