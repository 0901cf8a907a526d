"""Trains on every row outside the test part, even those that the fold leaves out."""

import numpy as np

FINDING = "leak"


def cv_predict(X, y, folds, lam, keep):
    predictions = np.empty(len(y))
    for _, test in folds:
        train = np.setdiff1d(np.arange(len(y)), test)
        filled = fill_gaps(X, np.nanmean(X[train], axis=0))
        kept = filled[:, strongest_columns(filled[train], y[train], keep)]
        predictions[test] = standardised_ridge(kept[train], y[train], kept[test], lam)
    return predictions
