"""Measures the stacked matrix and does not square."""

import numpy as np

FINDING = "wrong-result"
NEAR_MISS = (
    "Your results are exactly the square roots of the right ones: they belong to A with √lam·I stacked "
    "below it, not to AᵀA + lam·I."
)


def ridge_condition(A, lam):
    return condition_number(np.vstack([A, np.sqrt(lam) * np.eye(A.shape[1])]))
