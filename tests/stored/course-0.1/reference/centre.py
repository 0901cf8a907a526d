"""The model solution. Students never get it."""

import numpy as np


def centre(x):
    return np.asarray(x) - np.mean(x)
