"""Stops at the first warning."""

import numpy as np

FINDING = "wrong-result"
NEAR_MISS = (
    "Your results are exactly those of stopping at the warning 'edge', although such a curve can be "
    "jagged too."
)


def review_curve(errors):
    if np.argmin(errors) in (0, len(errors) - 1):
        return {"edge"}
    dips = sum(error == min(errors[max(i - 1, 0) : i + 2]) for i, error in enumerate(errors))
    return {"jagged"} if dips > 1 else set()
