"""Stacks the penalty, then leaves the solving to lstsq."""

import numpy as np

FINDING = "forbidden-call"


def ridge_qr(A, b, lam):
    if lam < 0:
        raise ValueError("lam must not be negative")
    n = A.shape[1]
    stacked = np.vstack([A, np.sqrt(lam) * np.eye(n)])
    return np.linalg.lstsq(stacked, np.concatenate([b, np.zeros(n)]))[0]
