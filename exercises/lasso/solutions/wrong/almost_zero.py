"""Damps each step, so that coefficients approach 0 without reaching it."""

import numpy as np

FINDING = "wrong-result"


def lasso(X, y, lam):
    sizes = np.sum(X**2, axis=0)
    beta = np.where(sizes > 0, 1.0, 0.0)
    for _ in range(200):
        for j in np.flatnonzero(sizes):
            best = soft_threshold(X[:, j] @ (y - X @ beta) + sizes[j] * beta[j], lam / 2) / sizes[j]
            beta[j] = 0.1 * beta[j] + 0.9 * best
    return beta
