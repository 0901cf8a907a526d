"""Right predictions in the order of the folds, which is no leak."""

import numpy as np

FINDING = "wrong-result"
NEAR_MISS = (
    "Your results are exactly those of joining the predictions in the order of the folds instead of "
    "storing each at its own row."
)


def cv_predict(X, y, folds, lam, keep):
    parts = []
    for train, test in folds:
        filled = fill_gaps(X, np.nanmean(X[train], axis=0))
        kept = filled[:, strongest_columns(filled[train], y[train], keep)]
        parts.append(standardised_ridge(kept[train], y[train], kept[test], lam))
    return np.concatenate(parts)
