"""Scans rising lambdas only until the error first goes up."""

import numpy as np

FINDING = "wrong-result"


def best_index(lams, errors):
    best, *others = np.argsort(lams)
    for i in others:
        if errors[i] > errors[best]:
            break
        best = i
    return best
