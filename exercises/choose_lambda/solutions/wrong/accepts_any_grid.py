"""Relies on numpy, which accepts a falling grid or a single value."""

import numpy as np

FINDING = "wrong-result"


def lambda_grid(lo, hi, num):
    return np.geomspace(lo, hi, num)
