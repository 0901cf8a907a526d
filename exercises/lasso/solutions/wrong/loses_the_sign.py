"""Shrinks the size and forgets the sign."""

import numpy as np

FINDING = "wrong-result"
NEAR_MISS = (
    "Your results are exactly those of leaving out sign(z), so that negative values come back positive."
)


def soft_threshold(z, t):
    return np.maximum(np.abs(z) - t, 0.0)
