"""Standardises with the means and scales of all rows."""

import numpy as np

FINDING = "leak"


def cv_predict(X, y, folds, lam, keep):
    sd = np.nanstd(X, axis=0)
    Z = (X - np.nanmean(X, axis=0)) / np.where(sd == 0, 1.0, sd)
    predictions = np.empty(len(y))
    for train, test in folds:
        filled = fill_gaps(Z, np.nanmean(Z[train], axis=0))
        kept = filled[:, strongest_columns(filled[train], y[train], keep)]
        coef = ridge(kept[train], y[train] - y[train].mean(), lam)
        predictions[test] = kept[test] @ coef + y[train].mean()
    return predictions
