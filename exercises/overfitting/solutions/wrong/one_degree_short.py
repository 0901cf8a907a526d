"""Takes the degree for the number of coefficients."""

import numpy as np

FINDING = "wrong-result"


def poly_fit(t, y, degree):
    return np.linalg.lstsq(np.vander(t, degree, increasing=True), y)[0]
