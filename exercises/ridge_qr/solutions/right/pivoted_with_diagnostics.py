"""Pivoted QR; a Gram matrix and lstsq serve only an assertion and a printed comparison."""

import numpy as np
from scipy.linalg import qr


def ridge_qr(A, b, lam):
    if lam < 0:
        raise ValueError("lam must not be negative")
    n = A.shape[1]
    stacked = np.vstack([A, np.sqrt(lam) * np.eye(n)])
    target = np.concatenate([b, np.zeros(n)])
    Q, R, order = qr(stacked, mode="economic", pivoting=True)
    x = np.empty(n)
    x[order] = np.linalg.solve(R, Q.T @ target)

    gram = A.T @ A + lam * np.eye(n)
    size = np.linalg.norm(gram) * np.linalg.norm(x) + np.linalg.norm(A) * np.linalg.norm(b)
    assert np.linalg.norm(gram @ x - A.T @ b) <= 1e-8 * size
    print("distance from lstsq:", np.linalg.norm(x - np.linalg.lstsq(gram, A.T @ b)[0]))
    return x
