"""Lets the threshold be negative inside the diamond."""

import numpy as np

FINDING = "wrong-result"


def project_l1(v, radius):
    sizes = np.sort(np.abs(v))[::-1]
    theta = ((np.cumsum(sizes) - radius) / np.arange(1, len(v) + 1)).max()
    return np.sign(v) * np.maximum(np.abs(v) - theta, 0)
