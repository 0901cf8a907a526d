"""Right predictions with the shape (n, 1)."""

import numpy as np

FINDING = "wrong-result"


def cv_predict(X, y, folds, lam, keep):
    predictions = np.empty((len(y), 1))
    for train, test in folds:
        filled = fill_gaps(X, np.nanmean(X[train], axis=0))
        kept = filled[:, strongest_columns(filled[train], y[train], keep)]
        predictions[test, 0] = standardised_ridge(kept[train], y[train], kept[test], lam)
    return predictions
