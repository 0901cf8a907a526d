"""Moves both ends of the grid, whichever held the best value."""

import numpy as np

FINDING = "wrong-result"
NEAR_MISS = (
    "Your results are exactly those of moving both ends of the grid instead of only the end that holds "
    "the best value."
)


def search_lambda(cv_error, lo, hi, num, max_rounds=5):
    for _ in range(max_rounds):
        grid = lambda_grid(lo, hi, num)
        best = np.argmin([cv_error(lam) for lam in grid])
        if 0 < best < num - 1:
            break
        lo, hi = lo / 100, hi * 100
    return grid[best]
