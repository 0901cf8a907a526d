"""Remembers the best value of any round."""

import numpy as np

FINDING = "wrong-result"
NEAR_MISS = (
    "Your results are exactly those of returning the best value of all rounds instead of the last round."
)


def search_lambda(cv_error, lo, hi, num, max_rounds=5):
    tried = []
    for _ in range(max_rounds):
        grid = lambda_grid(lo, hi, num)
        tried.extend(grid)
        best = np.argmin([cv_error(lam) for lam in grid])
        if 0 < best < num - 1:
            break
        lo, hi = (lo / 100, hi) if best == 0 else (lo, hi * 100)
    return min(tried, key=cv_error)
