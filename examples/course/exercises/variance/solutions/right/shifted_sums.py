"""The shortcut is safe once the first value has been subtracted from all."""


def variance(values):
    n, total, squares, first = 0, 0.0, 0.0, None
    for x in values:
        first = x if first is None else first
        n, total, squares = n + 1, total + (x - first), squares + (x - first) ** 2
    if n < 2:
        raise ValueError("too few values")
    return (squares - total**2 / n) / (n - 1)
