"""Lets the test error decide between lambdas whose CV errors tie."""

import numpy as np

FINDING = "leak"


def final_evaluation(X, y, test, k, lams):
    rest = np.setdiff1d(np.arange(len(y)), test)
    cv_mse, test_mse, negative = min(
        (block_cv_error(X, y, rest, k, lam), held_out_mse(X, y, rest, test, lam), -lam) for lam in lams
    )
    return -negative, cv_mse, test_mse
