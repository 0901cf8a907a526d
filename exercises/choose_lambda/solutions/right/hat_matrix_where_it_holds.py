"""Takes the leave-one-out shortcut only for folds that train on all other rows."""

import numpy as np


def ridge_cv_error(X, y, folds, lam):
    if all(len(test) == 1 and len(train) == len(y) - 1 for train, test in folds):
        hat = X @ np.linalg.solve(X.T @ X + lam * np.eye(X.shape[1]), X.T)
        residuals = (y - hat @ y) / (1 - hat.diagonal())
        return np.mean([residuals[test] ** 2 for _, test in folds])
    return np.mean(
        [np.mean((y[test] - X[test] @ ridge(X[train], y[train], lam)) ** 2) for train, test in folds]
    )
