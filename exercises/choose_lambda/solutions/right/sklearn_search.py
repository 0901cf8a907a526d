"""scikit-learn's ridge along the whole grid, and a recursive search."""

import numpy as np
import pandas as pd
from sklearn.linear_model import ridge_regression


def lambda_grid(lo, hi, num):
    if lo <= 0 or hi <= lo or num < 2:
        raise ValueError("these arguments give no grid")
    return pd.Series(np.logspace(np.log10(lo), np.log10(hi), num))


def choose_lambda(X, y, folds, lams):
    table = []
    for train, test in folds:
        # With a copy of y for each penalty, one call fits them all.
        coefs = ridge_regression(X[train], np.tile(y[train, None], len(lams)), np.array(lams))
        table.append(np.mean((np.atleast_2d(coefs) @ X[test].T - y[test]) ** 2, axis=1))
    errors = pd.DataFrame(table, columns=lams).mean()
    lam = errors.index[errors == errors.min()].max()
    return lam, ridge_regression(X, y, lam), errors


def search_lambda(cv_error, lo, hi, num, max_rounds=5):
    grid = list(lambda_grid(lo, hi, num))
    best = min(grid, key=cv_error)
    if max_rounds > 1 and best == grid[0]:
        return search_lambda(cv_error, lo / 100, hi, num, max_rounds - 1)
    if max_rounds > 1 and best == grid[-1]:
        return search_lambda(cv_error, lo, hi * 100, num, max_rounds - 1)
    return best
