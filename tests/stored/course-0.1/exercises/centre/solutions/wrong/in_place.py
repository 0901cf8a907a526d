"""Returns the right values, but in the caller's array."""

FINDING = "mutates-input"


def centre(x):
    x -= x.mean()
    return x
