"""Zeroes the small values but does not shrink the others."""

import numpy as np

FINDING = "wrong-result"
NEAR_MISS = (
    "Your results are exactly those of hard thresholding: small values become 0, but the others are not "
    "moved towards 0."
)


def soft_threshold(z, t):
    return np.where(np.abs(z) > t, z, 0.0)
