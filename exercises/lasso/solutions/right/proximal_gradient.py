"""Proximal gradient steps on the Gram matrix of the rescaled columns, which is allowed here."""

import numpy as np


def soft_threshold(z, t):
    return z - np.clip(z, -t, t)


def lasso(X, y, lam):
    scale = np.linalg.norm(X, axis=0)
    scale[scale == 0] = 1
    Z = X / scale
    gram, pull = Z.T @ Z, Z.T @ y
    step = 1 / max(np.linalg.eigvalsh(gram)[-1], 1)
    w = np.zeros(X.shape[1])
    for _ in range(20_000):
        before, w = w, soft_threshold(w + step * (pull - gram @ w), step * lam / 2 / scale)
        if np.max(np.abs(w - before)) < 1e-11:
            break
    return w / scale
