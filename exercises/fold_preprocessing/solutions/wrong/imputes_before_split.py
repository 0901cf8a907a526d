"""Fills the gaps with the means of all rows."""

import numpy as np

FINDING = "leak"


def cv_predict(X, y, folds, lam, keep):
    filled = fill_gaps(X, np.nanmean(X, axis=0))
    predictions = np.empty(len(y))
    for train, test in folds:
        kept = filled[:, strongest_columns(filled[train], y[train], keep)]
        predictions[test] = standardised_ridge(kept[train], y[train], kept[test], lam)
    return predictions
