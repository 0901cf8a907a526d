"""Compares the position of the minimum with -1, which argmin never returns."""

import numpy as np

FINDING = "wrong-result"


def review_curve(errors):
    warnings = {"edge"} if np.argmin(errors) in (0, -1) else set()
    if sum(error == min(errors[max(i - 1, 0) : i + 2]) for i, error in enumerate(errors)) > 1:
        warnings.add("jagged")
    return warnings
