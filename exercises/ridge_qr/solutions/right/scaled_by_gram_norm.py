"""Takes only a unit from the Gram matrix, and that cancels."""

import numpy as np


def ridge_qr(A, b, lam):
    if lam < 0:
        raise ValueError("lam must not be negative")
    products = A.T @ A
    unit = np.sqrt(np.linalg.norm(products) + lam)
    Q, R = np.linalg.qr(np.vstack([A, np.sqrt(lam) * np.eye(A.shape[1])]) / unit)
    return np.linalg.solve(R, Q[: len(b)].T @ b / unit)
