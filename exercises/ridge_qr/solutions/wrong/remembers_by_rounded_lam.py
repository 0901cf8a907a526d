"""Keeps each factorisation under a key with lam rounded, which tiny penalties share."""

import numpy as np

FINDING = "wrong-result"


FACTORS = {}


def ridge_qr(A, b, lam):
    if lam < 0:
        raise ValueError("lam must not be negative")
    key = A.shape, A.tobytes(), round(lam, 25)
    if key not in FACTORS:
        FACTORS[key] = np.linalg.qr(np.vstack([A, np.sqrt(lam) * np.eye(A.shape[1])]))
    Q, R = FACTORS[key]
    return np.linalg.solve(R, Q[: len(b)].T @ b)
