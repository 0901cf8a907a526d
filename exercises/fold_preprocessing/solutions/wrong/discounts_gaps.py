"""Weighs each correlation by the share of the column's training values that are known."""

import numpy as np

FINDING = "wrong-result"


def cv_predict(X, y, folds, lam, keep):
    predictions = np.empty(len(y))
    for train, test in folds:
        F = fill_gaps(X, np.nanmean(X[train], axis=0))
        Z = (F[train] - F[train].mean(axis=0)) / column_scales(F[train])
        strength = np.abs(y[train] @ Z) * np.isfinite(X[train]).mean(axis=0)
        F = F[:, np.argsort(-strength)[:keep]]
        predictions[test] = standardised_ridge(F[train], y[train], F[test], lam)
    return predictions
