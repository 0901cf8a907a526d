"""Shifted Series for the features, a scikit-learn pipeline for the model, and ranges from a generator."""

import numpy as np
import pandas as pd
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler


def rolling_origin(n, initial, horizon, gap=0):
    if min(initial, horizon) < 1 or not 0 <= gap < n - initial:
        raise ValueError("these arguments give no split")
    origin = initial
    while origin + gap < n:
        yield range(origin), range(n)[origin + gap :][:horizon]
        origin += horizon


def lag_features(y, lags, window):
    series = pd.Series(y)
    columns = [series.shift(lag) for lag in range(1, lags + 1)]
    return pd.concat([*columns, series.shift(1).rolling(window).mean()], axis=1)


def backtest(X, y, initial, horizon, lam, gap=0):
    predictions = pd.Series(np.nan, index=range(len(y)))
    for train, test in rolling_origin(len(y), initial, horizon, gap):
        model = make_pipeline(StandardScaler(), Ridge(alpha=lam)).fit(X[train], y[train])
        predictions.iloc[list(test)] = model.predict(X[test])
    return predictions
