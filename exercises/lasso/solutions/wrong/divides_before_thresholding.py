"""Uses a threshold that suits columns of length 1 only."""

import numpy as np

FINDING = "wrong-result"
NEAR_MISS = (
    "Your results are exactly those of dividing by the column's squared length before thresholding, without"
    " dividing the threshold too."
)


def lasso(X, y, lam):
    beta = np.zeros(X.shape[1])
    sizes = np.sum(X**2, axis=0)
    for _ in range(200):
        for j in np.flatnonzero(sizes):
            beta[j] = soft_threshold(X[:, j] @ (y - X @ beta) / sizes[j] + beta[j], lam / 2)
    return beta
