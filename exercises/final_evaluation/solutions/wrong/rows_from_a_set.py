"""Takes the other rows from a set, which does not keep their order."""

import numpy as np

FINDING = "wrong-result"


def final_evaluation(X, y, test, k, lams):
    rest = np.array(list(set(range(len(y))) - set(test)))
    errors = [block_cv_error(X, y, rest, k, lam) for lam in lams]
    best = best_index(lams, errors)
    return float(lams[best]), errors[best], held_out_mse(X, y, rest, test, lams[best])
