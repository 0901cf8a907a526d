"""Reduces A by QR first, then adds up one direction at a time; returns a list and a generator."""

import numpy as np


def filter_factors(s, lam):
    return [1 / (value + lam / value) if value else 0.0 for value in s.tolist()]


def ridge_path(A, b, lams):
    Q, R = np.linalg.qr(A)
    U, s, Vt = np.linalg.svd(R, full_matrices=False)
    coordinates = U.T @ (Q.T @ b)
    for lam in lams:
        yield sum(f * c * v for f, c, v in zip(filter_factors(s, lam), coordinates, Vt))
