"""Modified Gram-Schmidt, which is stable when b is carried along as one more column."""

import numpy as np


def ridge_qr(A, b, lam):
    if lam < 0:
        raise ValueError("lam must not be negative")
    n = A.shape[1]
    W = np.block([[A, b[:, None]], [np.sqrt(lam) * np.eye(n), np.zeros((n, 1))]])
    R = np.zeros((n, n + 1))
    for j in range(n):
        R[j, j] = np.linalg.norm(W[:, j])
        q = W[:, j] / R[j, j]
        R[j, j + 1 :] = q @ W[:, j + 1 :]
        W[:, j + 1 :] -= np.outer(q, R[j, j + 1 :])
    return np.linalg.inv(R[:, :n]) @ R[:, n]
