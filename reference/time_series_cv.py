"""Validation for a time series: features and models use the past alone."""

import numpy as np


def rolling_origin(n, initial, horizon, gap=0):
    """Train on the rows before each origin, skip `gap` rows, and test the next `horizon`."""
    if initial < 1 or horizon < 1 or gap < 0 or initial + gap >= n:
        raise ValueError("need initial >= 1, horizon >= 1, gap >= 0 and initial + gap < n")
    return [
        (np.arange(start - gap), np.arange(start, min(start + horizon, n)))
        for start in range(initial + gap, n, horizon)
    ]


def lag_features(y, lags, window):
    """Row t holds y[t−1] … y[t−lags], then the mean of the `window` values before t."""
    features = np.full((len(y), lags + 1), np.nan)
    for lag in range(1, lags + 1):
        features[lag:, lag - 1] = y[:-lag]
    for t in range(window, len(y)):
        features[t, lags] = y[t - window : t].mean()
    return features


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


def backtest(X, y, initial, horizon, lam, gap=0):
    """The prediction for each tested row, from a model refitted at every origin; NaN elsewhere."""
    predictions = np.full(len(y), np.nan)
    for train, test in rolling_origin(len(y), initial, horizon, gap):
        predictions[test] = standardised_ridge(X[train], y[train], X[test], lam)
    return predictions
