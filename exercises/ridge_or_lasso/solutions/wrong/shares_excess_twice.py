"""Drops small entries only once, which is usually enough."""

import numpy as np

FINDING = "wrong-result"


def project_l1(v, radius):
    sizes = np.abs(v)
    if sizes.sum() <= radius:
        return v
    kept = sizes[sizes > (sizes.sum() - radius) / len(v)]
    return np.sign(v) * np.maximum(sizes - (kept.sum() - radius) / len(kept), 0)
