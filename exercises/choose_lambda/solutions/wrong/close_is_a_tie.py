"""Takes errors that are merely close for a tie."""

import numpy as np

FINDING = "wrong-result"


def best_index(lams, errors):
    return max(np.flatnonzero(np.isclose(errors, min(errors))), key=lambda i: lams[i])
