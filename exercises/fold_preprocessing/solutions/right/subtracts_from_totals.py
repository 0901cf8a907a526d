"""Gets the training means by subtracting the held-out rows from totals over all rows; returns a list."""

import numpy as np


def cv_predict(X, y, folds, lam, keep):
    present = ~np.isnan(X)
    sums, counts = np.nansum(X, axis=0), present.sum(axis=0)
    predictions = {}
    for train, test in folds:
        out = np.setdiff1d(np.arange(len(y)), train)
        mean = (sums - np.nansum(X[out], axis=0)) / (counts - present[out].sum(axis=0))
        level = (y.sum() - y[out].sum()) / len(train)
        centred = np.where(present, X - mean, 0.0)
        sd = centred[train].std(axis=0)
        Z = centred / np.where(sd < 1e-12, 1.0, sd)
        Z = Z[:, np.argsort(np.abs(Z[train].T @ (y[train] - level)))[-keep:]]
        predictions.update(zip(test, Z[test] @ ridge(Z[train], y[train] - level, lam) + level))
    return [predictions[row] for row in range(len(y))]
