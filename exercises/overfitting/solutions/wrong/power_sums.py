"""Builds the normal equations from sums of powers, with no matrix product in sight."""

import numpy as np

FINDING = "normal-equations"


def poly_fit(t, y, degree):
    powers = range(degree + 1)
    sums = np.array([[np.sum(t ** (i + j)) for j in powers] for i in powers])
    return np.linalg.lstsq(sums, [np.sum(y * t**i) for i in powers])[0]
