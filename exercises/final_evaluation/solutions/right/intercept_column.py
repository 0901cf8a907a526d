"""Fits an unpenalised intercept instead of centring y, so ties hold only where they are exact by any method."""

import numpy as np


def standardised_ridge(X_train, y_train, X_test, lam):
    mean, scale = X_train.mean(axis=0), column_scales(X_train)
    known, new = (np.c_[np.ones(len(X)), (X - mean) / scale] for X in (X_train, X_test))
    penalty = lam * np.diag(np.arange(known.shape[1]) > 0)
    return new @ np.linalg.solve(known.T @ known + penalty, known.T @ y_train)
