"""Gives lstsq a cut-off that drops directions which the data do determine."""

import numpy as np

FINDING = "unstable"


def poly_fit(t, y, degree):
    return np.linalg.lstsq(poly_design(t, degree), y, rcond=1e-6)[0]
