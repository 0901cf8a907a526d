"""Does not count the first round."""

import numpy as np

FINDING = "wrong-result"
NEAR_MISS = "Your results are exactly those of allowing one round more than max_rounds."


def search_lambda(cv_error, lo, hi, num, max_rounds=5):
    for _ in range(max_rounds + 1):
        grid = lambda_grid(lo, hi, num)
        best = np.argmin([cv_error(lam) for lam in grid])
        if 0 < best < num - 1:
            break
        lo, hi = (lo / 100, hi) if best == 0 else (lo, hi * 100)
    return grid[best]
