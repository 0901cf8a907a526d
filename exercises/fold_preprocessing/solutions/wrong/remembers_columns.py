"""Remembers the chosen columns by X alone, although they depend on y and keep too."""

import numpy as np

FINDING = "wrong-result"


chosen = {}


def strongest_columns(X, y, keep):
    Z = (X - X.mean(axis=0)) / column_scales(X)
    return chosen.setdefault(X.tobytes(), np.argsort(-np.abs(Z.T @ (y - y.mean())))[:keep])
