"""Scales by the sample standard deviation."""

import numpy as np

FINDING = "wrong-result"
NEAR_MISS = (
    "Your results are exactly those of scaling by the standard deviation with ddof=1, the default in "
    "pandas, instead of ddof=0."
)


def column_scales(X):
    sd = X.std(axis=0, ddof=1)
    return np.where(sd > 0, sd, 1.0)
