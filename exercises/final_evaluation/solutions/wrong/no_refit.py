"""Scores the model of the last fold on the test rows."""

import numpy as np

FINDING = "wrong-result"
NEAR_MISS = (
    "Your results are exactly those of scoring the last fold's model instead of refitting on all the rows"
    " outside test."
)


def final_evaluation(X, y, test, k, lams):
    rest = np.setdiff1d(np.arange(len(y)), test)
    errors = [block_cv_error(X, y, rest, k, lam) for lam in lams]
    best = best_index(lams, errors)
    train = np.concatenate(np.array_split(rest, k)[:-1])
    return lams[best], errors[best], held_out_mse(X, y, train, test, lams[best])
