"""The shortcut in disguise: goes back to the sum of squares at each step."""

FINDING = "unstable"


def update(n, mean, S, x):
    squares, new_mean = S + n * mean**2 + x**2, (n * mean + x) / (n + 1)
    return n + 1, new_mean, squares - (n + 1) * new_mean**2
