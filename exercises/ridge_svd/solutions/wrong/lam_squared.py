"""Squares lam, as books on inverse problems do."""

import numpy as np

FINDING = "wrong-result"
NEAR_MISS = "Your results are exactly those of a penalty of lam² instead of lam."


def filter_factors(s, lam):
    return np.divide(s, s**2 + lam**2, out=np.zeros(len(s)), where=s > 0)
