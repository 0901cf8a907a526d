"""Gives NaN when a singular value and lam are both 0."""

FINDING = "wrong-result"


def filter_factors(s, lam):
    return s / (s**2 + lam)
