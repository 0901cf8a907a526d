"""Stacks lam, not its square root."""

import numpy as np

FINDING = "wrong-result"
NEAR_MISS = (
    "Your results are exactly those of stacking lam where its square root belongs. The extra rows get "
    "squared, so the penalty is lam²."
)


def ridge(V, y, lam):
    penalty = lam * np.eye(V.shape[1])
    return np.linalg.lstsq(np.vstack([V, penalty]), np.pad(y, (0, len(penalty))), rcond=None)[0]
