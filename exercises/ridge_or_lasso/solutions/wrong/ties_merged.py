"""Counts entries of equal size once."""

import numpy as np

FINDING = "wrong-result"


def project_l1(v, radius):
    sizes = np.unique(np.abs(v))[::-1]
    theta = max(((np.cumsum(sizes) - radius) / np.arange(1, len(sizes) + 1)).max(), 0)
    return np.sign(v) * np.maximum(np.abs(v) - theta, 0)
