"""Sorts the caller's errors to find the least."""

FINDING = "mutates-input"


def review_curve(errors):
    dips = sum(error == min(errors[max(i - 1, 0) : i + 2]) for i, error in enumerate(errors))
    warnings = {"jagged"} if dips > 1 else set()
    ends = errors[0], errors[-1]
    errors.sort()
    return warnings | {"edge"} if errors[0] in ends else warnings
