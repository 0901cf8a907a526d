"""Right errors in the wrong order, which is no leak."""

import numpy as np

FINDING = "wrong-result"
NEAR_MISS = "Your results are exactly those of returning test_mse before cv_mse."


def final_evaluation(X, y, test, k, lams):
    rest = np.setdiff1d(np.arange(len(y)), test)
    errors = [block_cv_error(X, y, rest, k, lam) for lam in lams]
    best = best_index(lams, errors)
    return lams[best], held_out_mse(X, y, rest, test, lams[best]), errors[best]
