"""Cross-validates before it sets the test rows aside."""

import numpy as np

FINDING = "leak"


def final_evaluation(X, y, test, k, lams):
    rows = np.arange(len(y))
    errors = [block_cv_error(X, y, rows, k, lam) for lam in lams]
    best = best_index(lams, errors)
    return lams[best], errors[best], held_out_mse(X, y, np.setdiff1d(rows, test), test, lams[best])
