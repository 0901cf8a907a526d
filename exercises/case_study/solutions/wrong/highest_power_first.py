"""Keeps numpy's order of the powers."""

import numpy as np

FINDING = "wrong-result"
NEAR_MISS = (
    "Your results are exactly those of putting the highest power first, as numpy.vander does by default."
)


def vandermonde(t, degree):
    return np.vander(t, degree + 1)
