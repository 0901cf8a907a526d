"""Stops at a change of 10⁻⁶ or after 100 sweeps, which the statement says is enough."""

import numpy as np


def lasso(X, y, lam):
    beta, norms = np.zeros(X.shape[1]), np.sum(X**2, axis=0)
    for _ in range(100):
        before = beta.copy()
        for j in np.flatnonzero(norms)[::-1]:
            beta[j] = soft_threshold(X[:, j] @ (y - X @ beta) + norms[j] * beta[j], lam / 2) / norms[j]
        if np.abs(beta - before).max() < 1e-6:
            break
    return beta
