"""Writes each fold's means into the gaps of X itself."""

import numpy as np

FINDING = "mutates-input"


def cv_predict(X, y, folds, lam, keep):
    gaps = np.isnan(X)
    predictions = np.empty(len(y))
    for train, test in folds:
        X[gaps] = np.nan
        np.copyto(X, np.nanmean(X[train], axis=0), where=gaps)
        kept = X[:, strongest_columns(X[train], y[train], keep)]
        predictions[test] = standardised_ridge(kept[train], y[train], kept[test], lam)
    return predictions
