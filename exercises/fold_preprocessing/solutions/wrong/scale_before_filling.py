"""Measures each column's spread without its gaps."""

import numpy as np

FINDING = "wrong-result"
NEAR_MISS = "Your results are exactly those of taking each standard deviation before the gaps are filled."


def cv_predict(X, y, folds, lam, keep):
    predictions = np.empty(len(y))
    for train, test in folds:
        sd, level = np.nanstd(X[train], axis=0), y[train].mean()
        Z = np.nan_to_num((X - np.nanmean(X[train], axis=0)) / np.where(sd == 0, 1, sd))
        Z = Z[:, np.argsort(-np.abs(Z[train].T @ (y[train] - level)))[:keep]]
        predictions[test] = Z[test] @ ridge(Z[train], y[train] - level, lam) + level
    return predictions
