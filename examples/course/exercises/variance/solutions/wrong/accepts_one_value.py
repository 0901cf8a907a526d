"""Returns NaN where it should raise."""

import numpy as np

FINDING = "wrong-result"


def variance(values):
    return np.var(list(values), ddof=1)
