"""The lasso by coordinate descent: minimise over one coefficient at a time, until none moves."""

import numpy as np

MAX_SWEEPS = 1000
TOLERANCE = 1e-10


def soft_threshold(z, t):
    """z moved towards 0 by t, stopping at 0."""
    return np.sign(z) * np.maximum(np.abs(z) - t, 0.0)


def lasso(X, y, lam):
    """The beta that minimises ||y - X beta||^2 + lam ||beta||_1."""
    beta = np.zeros(X.shape[1])
    squared_norms = np.sum(X**2, axis=0)
    for _ in range(MAX_SWEEPS):
        before = beta.copy()
        for j in np.flatnonzero(squared_norms):  # The coefficient of an all-zero column stays 0.
            unexplained = y - X @ beta + X[:, j] * beta[j]
            # The square's derivative carries a factor 2, so the threshold is half of lam.
            beta[j] = soft_threshold(X[:, j] @ unexplained, lam / 2) / squared_norms[j]
        if np.max(np.abs(beta - before)) < TOLERANCE:
            break
    return beta
