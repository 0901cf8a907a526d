"""Looks for local minima among the inner points only."""

import numpy as np

FINDING = "wrong-result"
NEAR_MISS = (
    "Your results are exactly those of never counting an end of the curve as lower than its neighbours."
)


def review_curve(errors):
    warnings = {"edge"} if np.argmin(errors) in (0, len(errors) - 1) else set()
    if sum(middle < min(left, right) for left, middle, right in zip(errors, errors[1:], errors[2:])) > 1:
        warnings.add("jagged")
    return warnings
