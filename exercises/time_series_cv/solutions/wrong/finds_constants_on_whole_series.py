"""Asks the whole series whether a column is constant, and so divides by 0 where only the past is."""

import numpy as np

FINDING = "leak"


def backtest(X, y, initial, horizon, lam, gap=0):
    constant, predictions = X.std(axis=0) == 0, np.full(len(y), np.nan)
    for train, test in rolling_origin(len(y), initial, horizon, gap):
        Z = (X - X[train].mean(axis=0)) / (X[train].std(axis=0) + constant)
        coef = ridge(np.nan_to_num(Z[train]), y[train] - y[train].mean(), lam)
        predictions[test] = Z[test] @ coef + y[train].mean()
    return predictions
