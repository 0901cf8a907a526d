"""Ridge by the SVD, and leave-one-out from the leverages with no refitting."""

import numpy as np


def ridge(V, y, lam):
    U, s, Vt = np.linalg.svd(V, full_matrices=False)
    return Vt.T @ (s / (s**2 + lam) * (U.T @ y))


def leave_one_out(t, y, lam):
    U, s, _ = np.linalg.svd(vandermonde(t, 9), full_matrices=False)
    hat = U * (s**2 / (s**2 + lam)) @ U.T
    return np.mean(((y - hat @ y) / (1 - np.diag(hat))) ** 2)
