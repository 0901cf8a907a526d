"""Ridge and the lasso, ready for a Selector. Neither has an intercept."""

import numpy as np
from scipy.optimize import minimize
from scipy.sparse.linalg import lsqr


def ridge(X, y, lam):
    """The beta that minimises ||y - X beta||^2 + lam * ||beta||^2."""
    return lsqr(X, y, damp=np.sqrt(lam), atol=1e-12, btol=1e-12, iter_lim=50 * X.shape[1])[0]


def lasso(X, y, lam):
    """The beta that minimises ||y - X beta||^2 + lam * ||beta||_1."""
    # Written as a positive part minus a negative part, beta has a smooth penalty: the sum of both.
    both = np.hstack([X, -X])

    def objective(parts):
        residual = both @ parts - y
        return residual @ residual + lam * parts.sum(), 2 * residual @ both + lam

    start = np.zeros(both.shape[1])
    found = minimize(objective, start, jac=True, bounds=[(0, None)] * len(start), tol=1e-12)
    positive, negative = np.split(found.x, 2)
    return positive - negative
