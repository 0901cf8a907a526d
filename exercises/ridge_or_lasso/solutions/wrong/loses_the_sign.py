"""Returns the sizes alone."""

import numpy as np

FINDING = "wrong-result"
NEAR_MISS = "Your results are exactly those of returning the entries' sizes without their signs."


def project_l1(v, radius):
    sizes = np.sort(np.abs(v))[::-1]
    theta = max(((np.cumsum(sizes) - radius) / np.arange(1, len(v) + 1)).max(), 0)
    return np.maximum(np.abs(v) - theta, 0)
