"""What comes of running a piece of the student's code."""

from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from numgrade.runtime.frames import Line
from numgrade.runtime.watch import Sighting


@dataclass(frozen=True)
class Failure:
    # A limit's `text` names the field of `Limits` that ran out. "plot" is a statement that drew one.
    kind: Literal["raised", "crashed", "limit", "absent", "plot"]
    text: str = ""
    types: tuple[str, ...] = ()  # The exception's class, then its bases.
    frames: tuple[Line, ...] = ()  # The student's own, outermost first.


class Outcome(NamedTuple):
    value: Any = None  # Data, with handles for what is not.
    failure: Failure | None = None
    changed: tuple[int, ...] = ()  # The arguments that the call altered: by position, then the keywords.
    sightings: tuple[Sighting, ...] = ()
    reached: tuple[int, ...] = ()  # The marks of the branches that it took.
    printed: str = ""  # The end of it.


class LimitReached(BaseException):
    """Not an Exception, so that the student's `except Exception` lets it through."""
