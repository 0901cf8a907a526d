"""Takes a straight line from the textbook's sums, which cancel when the points are close."""

import numpy as np

FINDING = "unstable"


def poly_fit(t, y, degree):
    if degree == 1:
        slope = (len(t) * t @ y - t.sum() * y.sum()) / (len(t) * t @ t - t.sum() ** 2)
        return np.array([y.mean() - slope * t.mean(), slope])
    return np.linalg.lstsq(poly_design(t, degree), y)[0]
