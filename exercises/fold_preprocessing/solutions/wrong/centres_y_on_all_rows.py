"""Uses the mean of all of y as the intercept."""

import numpy as np

FINDING = "leak"


def cv_predict(X, y, folds, lam, keep):
    predictions = np.empty(len(y))
    for train, test in folds:
        filled = fill_gaps(X, np.nanmean(X[train], axis=0))
        kept = filled[:, strongest_columns(filled[train], y[train], keep)]
        Z = (kept - kept[train].mean(axis=0)) / column_scales(kept[train])
        predictions[test] = Z[test] @ ridge(Z[train], y[train] - y.mean(), lam) + y.mean()
    return predictions
