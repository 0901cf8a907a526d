"""Compares the squared norm with the radius."""

import numpy as np

FINDING = "wrong-result"


def project_l2(v, radius):
    return v if v @ v <= radius else v * radius / np.linalg.norm(v)
