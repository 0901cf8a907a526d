"""Subtracts the mean of the training rows from y itself."""

import numpy as np

FINDING = "mutates-input"


def final_evaluation(X, y, test, k, lams):
    rest = np.setdiff1d(np.arange(len(y)), test)
    y -= y[rest].mean()
    errors = [block_cv_error(X, y, rest, k, lam) for lam in lams]
    best = best_index(lams, errors)
    return lams[best], errors[best], held_out_mse(X, y, rest, test, lams[best])
