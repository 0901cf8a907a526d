"""Ranks by correlations that were rounded for printing."""

import numpy as np

FINDING = "wrong-result"


def strongest_columns(X, y, keep):
    Z = (X - X.mean(axis=0)) / column_scales(X)
    correlations = np.round(Z.T @ (y - y.mean()) / (len(y) * y.std()), 2)
    return np.argsort(-np.abs(correlations), kind="stable")[:keep]
