"""Singular values from one-sided Jacobi rotations, written by hand."""

import itertools
import math

import numpy as np


def singular_values(A):
    vectors = np.array(A if A.shape[0] < A.shape[1] else A.T)
    for _ in range(30):
        rotated = False
        for u, v in itertools.combinations(vectors, 2):
            uu, vv, uv = u @ u, v @ v, u @ v
            if abs(uv) > 1e-15 * math.sqrt(uu * vv):
                angle = math.atan(2 * uv / (uu - vv)) / 2 if uu != vv else math.pi / 4
                cos, sin = math.cos(angle), math.sin(angle)
                u[:], v[:] = cos * u + sin * v, cos * v - sin * u
                rotated = True
        if not rotated:
            break
    return [math.hypot(*v) for v in vectors]


def condition_number(A):
    s = singular_values(A)
    return max(s) / min(s) if min(s) else math.inf


def digits_left(kappa):
    return 0 if kappa >= 1e16 else 16 - math.log10(kappa)


def ridge_condition(A, lam):
    s = singular_values(A)
    eigenvalues = [value**2 + lam for value in s] + [lam] * (A.shape[1] - len(s))
    return max(eigenvalues) / min(eigenvalues)
