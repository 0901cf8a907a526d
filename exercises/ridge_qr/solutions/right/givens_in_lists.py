"""Givens rotations in pure Python, one row of A at a time; returns a list."""

import math


def ridge_qr(A, b, lam):
    if lam < 0:
        raise ValueError("lam must not be negative")
    n = len(A[0])
    R = [[math.sqrt(lam) if i == j else 0.0 for j in range(n + 1)] for i in range(n)]
    for values, target in zip(A.tolist(), b.tolist()):
        row = [*values, target]
        for j, top in enumerate(R):
            if row[j] == 0:
                continue
            length = math.hypot(top[j], row[j])
            cos, sin = top[j] / length, row[j] / length
            R[j] = [cos * p + sin * q for p, q in zip(top, row)]
            row = [cos * q - sin * p for p, q in zip(top, row)]
    x = [0.0] * n
    for j in reversed(range(n)):
        x[j] = (R[j][n] - sum(R[j][k] * x[k] for k in range(j + 1, n))) / R[j][j]
    return x
