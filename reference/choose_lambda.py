"""Choosing the ridge penalty by cross-validation, on a logarithmic grid."""

import numpy as np


def lambda_grid(lo, hi, num):
    """`num` values from lo to hi, each a fixed multiple of the one before."""
    if not 0 < lo < hi or num < 2:
        raise ValueError("need 0 < lo < hi and num >= 2")
    return np.geomspace(lo, hi, num)


def ridge(A, b, lam):
    """Minimise ‖Ax − b‖² + lam·‖x‖², with the penalty written as more rows of A."""
    n = A.shape[1]
    stacked = np.vstack([A, np.sqrt(lam) * np.eye(n)])
    return np.linalg.lstsq(stacked, np.concatenate([b, np.zeros(n)]), rcond=None)[0]


def ridge_cv_error(X, y, folds, lam):
    """The plain mean of the folds' mean squared errors."""
    errors = []
    for train, test in folds:
        coef = ridge(X[train], y[train], lam)
        errors.append(np.mean((y[test] - X[test] @ coef) ** 2))
    return np.mean(errors)


def best_index(lams, errors):
    """Where the error is least. A tie goes to the largest lambda, which is the simplest model."""
    return min(range(len(lams)), key=lambda i: (errors[i], -lams[i]))


def choose_lambda(X, y, folds, lams):
    """The best lambda, ridge refitted with it on all rows, and the CV error of every lambda."""
    errors = np.array([ridge_cv_error(X, y, folds, lam) for lam in lams])
    lam = float(lams[best_index(lams, errors)])
    return lam, ridge(X, y, lam), errors


def search_lambda(cv_error, lo, hi, num, max_rounds=5):
    """Widen the grid on the side where the best value lies, until that value is inside it."""
    for _ in range(max_rounds):
        grid = lambda_grid(lo, hi, num)
        best = np.argmin([cv_error(lam) for lam in grid])
        if best == 0:
            lo = lo / 100
        elif best == num - 1:
            hi = hi * 100
        else:
            break
    return float(grid[best])
