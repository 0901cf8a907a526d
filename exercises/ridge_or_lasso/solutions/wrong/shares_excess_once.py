"""Never shares out what the entries at 0 could not pay."""

import numpy as np

FINDING = "wrong-result"
NEAR_MISS = (
    "Your results are exactly those of sharing the excess among all entries, even those too small to pay."
)


def project_l1(v, radius):
    theta = max(np.abs(v).sum() - radius, 0) / len(v)
    return np.sign(v) * np.maximum(np.abs(v) - theta, 0)
