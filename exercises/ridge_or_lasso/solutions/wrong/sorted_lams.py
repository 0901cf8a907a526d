"""Looks the position up in the sorted grid."""

import numpy as np

FINDING = "wrong-result"


def best_choice(errors, lams):
    name = min(errors, key=lambda name: errors[name].min())
    return name, np.sort(lams)[np.argmin(errors[name])]
