"""Remembers errors by lambda to ten decimals, so that tiny lambdas share one."""

import numpy as np

FINDING = "wrong-result"


def search_lambda(cv_error, lo, hi, num, max_rounds=5):
    known = {}
    for _ in range(max_rounds):
        grid = lambda_grid(lo, hi, num)
        best = np.argmin([known.setdefault(round(lam, 10), cv_error(lam)) for lam in grid])
        if 0 < best < num - 1:
            break
        lo, hi = (lo / 100, hi) if best == 0 else (lo, hi * 100)
    return grid[best]
