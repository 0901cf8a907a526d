"""What comes of running a piece of the student's code."""

from dataclasses import dataclass
from typing import Any, Literal

Line = tuple[str, int]  # A file's name and a line in it.


@dataclass(frozen=True)
class Failure:
    # A limit's `text` names the field of `Limits` that ran out. "plot" is a statement that drew one.
    kind: Literal["raised", "crashed", "limit", "absent", "plot"]
    text: str = ""
    types: tuple[str, ...] = ()  # The exception's class, then its bases.
    frames: tuple[Line, ...] = ()  # The student's own, outermost first.


@dataclass(frozen=True)
class Sighting:
    """A Gram matrix or a watched routine, seen while `line` ran. Only a suspect, until it is spoiled."""

    line: Line
    what: str  # The matrix's name, such as AᵀA, or the routine's.
    passed_to: str = ""
    count: int = 1  # Calls of the routine, a stack of matrices counting one each.


@dataclass(frozen=True)
class Outcome:
    value: Any = None  # Plain data.
    failure: Failure | None = None
    changed: tuple[int, ...] = ()  # Positions of the arguments that the call altered.
    sightings: tuple[Sighting, ...] = ()


class LimitReached(BaseException):
    """Not an Exception, so that the student's `except Exception` lets it through."""
