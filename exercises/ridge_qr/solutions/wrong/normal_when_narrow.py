"""Takes the normal equations as a shortcut for up to three columns."""

import numpy as np

FINDING = "normal-equations"


def ridge_qr(A, b, lam):
    if lam < 0:
        raise ValueError("lam must not be negative")
    m, n = A.shape
    if n <= 3:
        return np.linalg.solve(A.T @ A + lam * np.eye(n), A.T @ b)
    Q, R = np.linalg.qr(np.r_[A, np.sqrt(lam) * np.eye(n)])
    return np.linalg.solve(R, b @ Q[:m])
