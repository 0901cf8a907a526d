"""Takes a column in small units for a constant one."""

import numpy as np

FINDING = "wrong-result"


def column_scales(X):
    sd = X.std(axis=0)
    return np.where(sd < 1e-3, 1.0, sd)
