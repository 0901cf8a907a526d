"""Spares the constant, as most libraries do."""

import numpy as np

FINDING = "wrong-result"
NEAR_MISS = "Your results are exactly those of sparing the constant. Here it is penalised too."


def ridge(V, y, lam):
    penalty = np.sqrt(lam) * np.eye(V.shape[1])[1:]
    return np.linalg.lstsq(np.vstack([V, penalty]), np.pad(y, (0, len(penalty))), rcond=None)[0]
