"""Measures the new value against the old mean alone."""

FINDING = "wrong-result"
NEAR_MISS = "Your results are exactly those of adding (x - mean)² to S, as if the mean had not moved."


def update(n, mean, S, x):
    return n + 1, mean + (x - mean) / (n + 1), S + (x - mean) ** 2
