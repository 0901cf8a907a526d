"""Gives each row a shuffled fold label, and averages the squared errors by group."""

import numpy as np
import pandas as pd


def kfold_indices(n, k, seed):
    if not 2 <= k <= n:
        raise ValueError("k is out of range")
    labels = pd.Series(np.random.RandomState(seed).permutation(n) % k)
    return tuple((labels.index[labels != fold], labels.index[labels == fold]) for fold in range(k))


def cv_error(fit, X, y, folds):
    table = pd.concat(
        pd.DataFrame({"fold": fold, "loss": (fit(X[train], y[train])(X[test]) - y[test]) ** 2})
        for fold, (train, test) in enumerate(folds)
    )
    return table.groupby("fold")["loss"].mean().mean()
