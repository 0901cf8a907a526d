"""Gives up on a column that is missing in four fifths of all rows."""

import numpy as np

FINDING = "leak"


def cv_predict(X, y, folds, lam, keep):
    X, predictions = X * (np.isnan(X).mean(axis=0) < 0.8), np.empty(len(y))
    for train, test in folds:
        F = fill_gaps(X, np.nanmean(X[train], axis=0))
        F = F[:, strongest_columns(F[train], y[train], keep)]
        predictions[test] = standardised_ridge(F[train], y[train], F[test], lam)
    return predictions
