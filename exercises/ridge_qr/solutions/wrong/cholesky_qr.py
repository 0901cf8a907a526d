"""Takes R from the Cholesky factor of the Gram matrix, and repeats that until Q is orthogonal."""

import numpy as np

FINDING = "normal-equations"


def ridge_qr(A, b, lam):
    if lam < 0:
        raise ValueError("lam must not be negative")
    n = A.shape[1]
    Q, R = np.vstack([A, np.sqrt(lam) * np.eye(n)]), np.eye(n)
    for shift in (1e-13, 1e-13, 0, 0):
        products = Q.T @ Q
        upper = np.linalg.cholesky(products + shift * np.trace(products) * np.eye(n)).T
        Q, R = Q @ np.linalg.inv(upper), upper @ R
    return np.linalg.solve(R, Q[: len(b)].T @ b)
