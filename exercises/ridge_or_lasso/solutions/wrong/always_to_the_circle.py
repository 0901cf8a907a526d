"""Moves a point inside the disc out to its rim."""

import numpy as np

FINDING = "wrong-result"
NEAR_MISS = "Your results are exactly those of moving every point to the rim, even one inside the disc."


def project_l2(v, radius):
    return v * radius / (np.linalg.norm(v) or 1)
