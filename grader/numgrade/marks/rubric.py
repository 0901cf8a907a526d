"""Rubric items: points and a comment that many marks share, so that changing the item changes them all."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class RubricItem:
    name: str
    exercise: str
    part: str
    points: float
    comment: str


def rubric_score(items: Sequence[RubricItem], most: float) -> float:
    """The items add up, to between 0 and `most`. Deductions alone are taken from full marks."""
    points = [item.points for item in items]
    start = most if min(points) < 0 and max(points) <= 0 else 0
    return round(min(max(start + sum(points), 0), most), 6)
