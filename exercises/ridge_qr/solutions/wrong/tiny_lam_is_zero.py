"""Leaves the penalty out when lam is close to 0, whatever the scale of A."""

import numpy as np

FINDING = "wrong-result"


def ridge_qr(A, b, lam):
    if lam < 0:
        raise ValueError("lam must not be negative")
    root = 0.0 if lam < 1e-25 else np.sqrt(lam)
    Q, R = np.linalg.qr(np.vstack([A, root * np.eye(A.shape[1])]))
    return np.linalg.solve(R, Q[: len(b)].T @ b)
