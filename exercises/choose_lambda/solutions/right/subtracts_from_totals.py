"""Subtracts the held-out rows from products over all rows; returns lists and a generator."""

import numpy as np


def lambda_grid(lo, hi, num):
    if not (0 < lo < hi and num >= 2):
        raise ValueError("these arguments give no grid")
    for step in range(num):
        yield lo * (hi / lo) ** (step / (num - 1))


def choose_lambda(X, y, folds, lams):
    gram, moments, identity = X.T @ X, X.T @ y, np.eye(X.shape[1])
    errors = [0.0] * len(lams)
    for train, test in folds:
        X_out, y_out = np.delete(X, train, axis=0), np.delete(y, train)
        for i, lam in enumerate(lams):
            coef = np.linalg.solve(gram - X_out.T @ X_out + lam * identity, moments - X_out.T @ y_out)
            errors[i] += np.mean((y[test] - X[test] @ coef) ** 2) / len(folds)
    lam = max(lam for lam, error in zip(lams, errors) if error == min(errors))
    return [lam, list(np.linalg.solve(gram + lam * identity, moments)), errors]


def search_lambda(cv_error, lo, hi, num, max_rounds=5):
    known = {}
    for _ in range(max_rounds):
        grid = list(lambda_grid(lo, hi, num))
        known |= {lam: cv_error(lam) for lam in reversed(grid) if lam not in known}
        best = min(grid, key=known.get)
        if best not in (grid[0], grid[-1]):
            break
        lo, hi = (lo / 100, hi) if best == grid[0] else (lo, hi * 100)
    return best
