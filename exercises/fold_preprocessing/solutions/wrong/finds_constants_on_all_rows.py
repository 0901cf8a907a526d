"""Asks all rows whether a column is constant, and so divides by 0 where only the training rows are."""

import numpy as np

FINDING = "leak"


def cv_predict(X, y, folds, lam, keep):
    constant, predictions = np.nanstd(X, axis=0) == 0, np.empty(len(y))
    for train, test in folds:
        F = fill_gaps(X, np.nanmean(X[train], axis=0))
        kept = strongest_columns(F[train], y[train], keep)
        Z = ((F - F[train].mean(axis=0)) / (F[train].std(axis=0) + constant))[:, kept]
        coef = ridge(np.nan_to_num(Z[train]), y[train] - y[train].mean(), lam)
        predictions[test] = Z[test] @ coef + y[train].mean()
    return predictions
