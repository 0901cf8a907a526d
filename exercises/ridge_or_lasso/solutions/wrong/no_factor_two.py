"""Takes the formula of books that halve the sum of squares."""

import numpy as np

FINDING = "wrong-result"
NEAR_MISS = "Your results are exactly those of leaving out the factor 2."


def lasso_lam_max(X, y):
    return np.abs(X.T @ y).max()
