"""Starts from the last call's answer, which a column of zeros then keeps."""

import numpy as np

FINDING = "wrong-result"
starts = {}


def lasso(X, y, lam):
    beta = starts.setdefault(X.shape, np.zeros(X.shape[1]))
    squared_norms = np.sum(X**2, axis=0)
    for _ in range(1000):
        before = beta.copy()
        for j in np.flatnonzero(squared_norms):
            unexplained = y - X @ beta + X[:, j] * beta[j]
            beta[j] = soft_threshold(X[:, j] @ unexplained, lam / 2) / squared_norms[j]
        if np.max(np.abs(beta - before)) < 1e-10:
            break
    return beta.copy()
