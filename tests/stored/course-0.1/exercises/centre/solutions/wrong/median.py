"""Subtracts the median."""

import numpy as np

FINDING = "wrong-result"  # What numgrade verify expects the checks to find.
NEAR_MISS = "Your results are exactly those of subtracting the median."  # Shown to whoever does the same.


def centre(x):
    return x - np.median(x)
