"""With one row in each validation part, trains on all other rows whatever the folds say."""

import numpy as np

FINDING = "leak"


def ridge_cv_error(X, y, folds, lam):
    if len(folds) == len(y):
        hat = X @ np.linalg.solve(X.T @ X + lam * np.eye(X.shape[1]), X.T)
        return np.mean(((y - hat @ y) / (1 - hat.diagonal())) ** 2)
    return np.mean(
        [np.mean((y[test] - X[test] @ ridge(X[train], y[train], lam)) ** 2) for train, test in folds]
    )
