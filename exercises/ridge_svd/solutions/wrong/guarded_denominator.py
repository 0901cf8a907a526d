"""Avoids 0/0 with a tiny constant, which is not tiny beside tiny data."""

FINDING = "wrong-result"


def filter_factors(s, lam):
    return s / (s**2 + lam + 1e-30)
