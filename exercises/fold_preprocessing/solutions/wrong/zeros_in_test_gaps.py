"""Fills only the training rows with the means."""

import numpy as np

FINDING = "wrong-result"
NEAR_MISS = (
    "Your results are exactly those of filling the test rows' gaps with 0 instead of the training means."
)


def cv_predict(X, y, folds, lam, keep):
    predictions = np.empty(len(y))
    for train, test in folds:
        X_train, X_test = fill_gaps(X[train], np.nanmean(X[train], axis=0)), np.nan_to_num(X[test])
        columns = strongest_columns(X_train, y[train], keep)
        predictions[test] = standardised_ridge(X_train[:, columns], y[train], X_test[:, columns], lam)
    return predictions
