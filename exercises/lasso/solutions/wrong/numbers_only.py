"""Uses the built-in max, which cannot compare a whole array."""

import numpy as np

FINDING = "error"


def soft_threshold(z, t):
    return np.sign(z) * max(abs(z) - t, 0.0)
