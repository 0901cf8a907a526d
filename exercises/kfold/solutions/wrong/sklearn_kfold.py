"""Lets scikit-learn make the folds."""

import numpy as np
from sklearn.model_selection import KFold

FINDING = "forbidden-call"


def kfold_indices(n, k, seed):
    return list(KFold(k, shuffle=True, random_state=seed).split(np.arange(n)))
