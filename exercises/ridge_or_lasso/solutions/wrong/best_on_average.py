"""Chooses the fitter by its mean error."""

import numpy as np

FINDING = "wrong-result"


def best_choice(errors, lams):
    name = min(errors, key=lambda name: errors[name].mean())
    return name, lams[np.argmin(errors[name])]
