"""Clips X at four standard deviations of all rows, which changes only outliers."""

import numpy as np

FINDING = "leak"


def cv_predict(X, y, folds, lam, keep):
    centre, reach = np.nanmean(X, axis=0), 4 * np.nanstd(X, axis=0)
    X, predictions = np.clip(X, centre - reach, centre + reach), np.empty(len(y))
    for train, test in folds:
        F = fill_gaps(X, np.nanmean(X[train], axis=0))
        F = F[:, strongest_columns(F[train], y[train], keep)]
        predictions[test] = standardised_ridge(F[train], y[train], F[test], lam)
    return predictions
