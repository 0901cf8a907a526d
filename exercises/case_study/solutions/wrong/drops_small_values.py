"""Cuts off singular values that the answer needs."""

import numpy as np

FINDING = "unstable"


def ridge(V, y, lam):
    penalty = np.sqrt(lam) * np.eye(V.shape[1])
    return np.linalg.lstsq(np.vstack([V, penalty]), np.pad(y, (0, len(penalty))), rcond=1e-7)[0]
