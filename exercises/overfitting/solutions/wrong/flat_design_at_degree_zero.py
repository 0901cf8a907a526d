"""Stacks columns onto a vector of ones, which stays a vector at degree 0."""

import numpy as np

FINDING = "wrong-result"


def poly_design(t, degree):
    design = np.ones(len(t))
    for power in range(1, degree + 1):
        design = np.column_stack([design, t**power])
    return design
