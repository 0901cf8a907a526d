"""Keeps numpy's order of the powers."""

import numpy as np

FINDING = "wrong-result"


def vandermonde(t, degree):
    return np.vander(t, degree + 1)
