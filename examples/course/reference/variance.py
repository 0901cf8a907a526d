"""Welford's method."""


def update(n, mean, S, x):
    new_mean = mean + (x - mean) / (n + 1)
    return n + 1, new_mean, S + (x - mean) * (x - new_mean)


def variance(values):
    n, mean, S = 0, 0.0, 0.0
    for x in values:
        n, mean, S = update(n, mean, S, x)
    if n < 2:
        raise ValueError("a variance needs at least two values")
    return S / (n - 1)
