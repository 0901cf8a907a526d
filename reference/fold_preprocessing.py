"""Imputing, selecting and scaling are part of the model, so each fold learns them afresh."""

import numpy as np


def ridge(A, b, lam):
    """Minimise ‖Ax − b‖² + lam·‖x‖², with the penalty written as more rows of A."""
    n = A.shape[1]
    stacked = np.vstack([A, np.sqrt(lam) * np.eye(n)])
    return np.linalg.lstsq(stacked, np.concatenate([b, np.zeros(n)]), rcond=None)[0]


def column_scales(X):
    """The standard deviation of each column, or 1 where it is constant."""
    sd = X.std(axis=0)
    return np.where(sd == 0, 1.0, sd)


def standardised_ridge(X_train, y_train, X_test, lam):
    """Predictions for X_test. Means, scales and coefficients all come from the training rows."""
    mean, scale = X_train.mean(axis=0), column_scales(X_train)
    coef = ridge((X_train - mean) / scale, y_train - y_train.mean(), lam)
    return (X_test - mean) / scale @ coef + y_train.mean()


def fill_gaps(X, values):
    """A copy of X in which each NaN is replaced by its column's entry of `values`."""
    return np.where(np.isnan(X), values, X)


def strongest_columns(X, y, keep):
    """The `keep` columns with the largest absolute correlation with y."""
    Z = (X - X.mean(axis=0)) / column_scales(X)
    # Each correlation is this product over len(y)·sd(y), a factor that leaves the ranking alone.
    strength = np.abs(Z.T @ (y - y.mean()))
    return np.argsort(-strength)[:keep]


def cv_predict(X, y, folds, lam, keep):
    """Each row's prediction from the fold that holds it out."""
    predictions = np.empty(len(y))
    for train, test in folds:
        means = np.nanmean(X[train], axis=0)
        X_train, X_test = fill_gaps(X[train], means), fill_gaps(X[test], means)
        columns = strongest_columns(X_train, y[train], keep)
        predictions[test] = standardised_ridge(X_train[:, columns], y[train], X_test[:, columns], lam)
    return predictions
