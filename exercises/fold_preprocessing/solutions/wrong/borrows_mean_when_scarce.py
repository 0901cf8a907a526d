"""Fills a column from all rows where its training part knows just one value."""

import numpy as np

FINDING = "leak"


def cv_predict(X, y, folds, lam, keep):
    predictions = np.empty(len(y))
    for train, test in folds:
        scarce = np.isfinite(X[train]).sum(axis=0) < 2
        F = fill_gaps(X, np.where(scarce, np.nanmean(X, axis=0), np.nanmean(X[train], axis=0)))
        F = F[:, strongest_columns(F[train], y[train], keep)]
        predictions[test] = standardised_ridge(F[train], y[train], F[test], lam)
    return predictions
