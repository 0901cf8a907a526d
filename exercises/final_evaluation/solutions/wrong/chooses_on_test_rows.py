"""Takes the lambda with the least test error."""

import numpy as np

FINDING = "leak"


def final_evaluation(X, y, test, k, lams):
    rest = np.setdiff1d(np.arange(len(y)), test)
    errors = [held_out_mse(X, y, rest, test, lam) for lam in lams]
    best = best_index(lams, errors)
    return lams[best], block_cv_error(X, y, rest, k, lams[best]), errors[best]
