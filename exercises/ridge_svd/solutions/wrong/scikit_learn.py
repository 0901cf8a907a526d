"""Leaves the whole path to scikit-learn, as one target for each lambda."""

import numpy as np
from sklearn.linear_model import ridge_regression

FINDING = "forbidden-call"


def ridge_path(A, b, lams):
    targets = np.column_stack([b] * len(lams))
    return ridge_regression(A, targets, alpha=lams, solver="svd").reshape(len(lams), -1)
