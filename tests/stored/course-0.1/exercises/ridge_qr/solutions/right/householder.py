"""Householder reflections, written by hand and applied to the right-hand side as well."""

import numpy as np


def ridge_qr(A, b, lam):
    if lam < 0:
        raise ValueError("lam must not be negative")
    n = A.shape[1]
    R = np.vstack([A, np.sqrt(lam) * np.eye(n)])
    c = np.concatenate([b, np.zeros(n)])
    for j in range(n):
        v = R[j:, j].copy()
        v[0] += np.copysign(np.linalg.norm(v), v[0])
        v /= np.linalg.norm(v)
        R[j:, j:] -= 2 * np.outer(v, v @ R[j:, j:])
        c[j:] -= 2 * v * (v @ c[j:])
    x = np.zeros(n)
    for j in reversed(range(n)):
        x[j] = (c[j] - R[j, j + 1 :] @ x[j + 1 :]) / R[j, j]
    return x
