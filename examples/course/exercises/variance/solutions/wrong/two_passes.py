"""Stable, but its second loop finds an iterator empty."""

FINDING = "wrong-result"


def variance(values):
    n, total = 0, 0.0
    for x in values:
        n, total = n + 1, total + x
    if n < 2:
        raise ValueError("too few values")
    return sum((x - total / n) ** 2 for x in values) / (n - 1)
