"""Chooses the columns once, by their correlation over all rows."""

import numpy as np

FINDING = "leak"


def cv_predict(X, y, folds, lam, keep):
    kept = X[:, strongest_columns(fill_gaps(X, np.nanmean(X, axis=0)), y, keep)]
    predictions = np.empty(len(y))
    for train, test in folds:
        filled = fill_gaps(kept, np.nanmean(kept[train], axis=0))
        predictions[test] = standardised_ridge(filled[train], y[train], filled[test], lam)
    return predictions
