"""Gives each stacked problem to lstsq."""

import numpy as np

FINDING = "forbidden-call"


def ridge_path(A, b, lams):
    n = A.shape[1]
    target = np.concatenate([b, np.zeros(n)])
    return np.array([np.linalg.lstsq(np.vstack([A, np.sqrt(lam) * np.eye(n)]), target)[0] for lam in lams])
