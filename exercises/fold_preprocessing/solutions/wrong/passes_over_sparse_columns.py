"""Ranks a column last if 85% of all its rows are missing."""

import numpy as np

FINDING = "leak"


def cv_predict(X, y, folds, lam, keep):
    usable, predictions = np.isnan(X).mean(axis=0) < 0.85, np.empty(len(y))
    for train, test in folds:
        F = fill_gaps(X, np.nanmean(X[train], axis=0))
        F = F[:, strongest_columns(F[train] * usable, y[train], keep)]
        predictions[test] = standardised_ridge(F[train], y[train], F[test], lam)
    return predictions
