"""Groups a long table of errors by test point; returns a pandas Series."""

import pandas as pd


def decompose(fit_predict, datasets, t_test, f_test, noise_sd):
    errors = pd.concat(pd.Series(fit_predict(t, y, t_test) - f_test) for t, y in datasets)
    by_point = errors.groupby(level=0)
    bias2, variance = by_point.mean().pow(2).mean(), by_point.var(ddof=0).mean()
    return pd.Series({"bias2": bias2, "variance": variance, "noise": noise_sd**2})
