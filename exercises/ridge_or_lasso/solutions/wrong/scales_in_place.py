"""Shortens the caller's vector."""

import numpy as np

FINDING = "mutates-input"


def project_l2(v, radius):
    v *= radius / max(np.linalg.norm(v), radius)
    return v
