"""With one row in each block, standardises once and uses the hat matrix."""

import numpy as np

FINDING = "leak"


def block_cv_error(X, y, rows, k, lam):
    if k == len(rows):
        Z, centred = (X[rows] - X[rows].mean(axis=0)) / column_scales(X[rows]), y[rows] - y[rows].mean()
        hat = Z @ np.linalg.solve(Z.T @ Z + lam * np.eye(Z.shape[1]), Z.T) + 1 / k
        return np.mean(((centred - hat @ centred) / (1 - hat.diagonal())) ** 2)
    return np.mean([held_out_mse(X, y, np.setdiff1d(rows, b), b, lam) for b in np.array_split(rows, k)])
