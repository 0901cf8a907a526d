"""A constant column's correlation is NaN, which sorts as the largest value."""

import numpy as np

FINDING = "wrong-result"


def strongest_columns(X, y, keep):
    with np.errstate(invalid="ignore", divide="ignore"):
        correlations = np.corrcoef(X.T, y)[-1, :-1]
    return np.argsort(np.abs(correlations))[-keep:]
