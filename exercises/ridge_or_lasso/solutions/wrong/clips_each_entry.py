"""Projects onto a square."""

import numpy as np

FINDING = "wrong-result"
NEAR_MISS = "Your results are exactly those of clipping each entry, which projects onto a square."


def project_l2(v, radius):
    return np.clip(v, -radius, radius)
