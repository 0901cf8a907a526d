"""Lands on the diamond, but not at its nearest point."""

import numpy as np

FINDING = "wrong-result"
NEAR_MISS = "Your results are exactly those of scaling v down to the diamond, which misses its nearest point."


def project_l1(v, radius):
    return v * (radius / max(np.abs(v).sum(), radius))
