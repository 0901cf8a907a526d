"""What comes of running a piece of the student's code."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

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
    """What a watch saw while `line` ran, such as a Gram matrix or a call of a library routine."""

    line: Line
    what: str  # The matrix's name, such as AᵀA, or the routine's.
    passed_to: str = ""
    count: int = 1  # Calls of the routine, a stack of matrices counting one each.


class Watch:
    """An instrument that is sent along with a call, and runs beside the student's code.

    One attempt may enter it several times, as for a `fit` and then a `predict`.
    """

    @property
    def meddles(self) -> bool:
        """Whether it changes what the code does, so that the call shows nothing about the code itself."""
        return False

    def around(self, function: Callable, arguments: tuple) -> AbstractContextManager[list[Sighting]]:
        """Surrounds the call. What the list holds at the end comes back in the outcome."""
        raise NotImplementedError


class Outcome(NamedTuple):
    value: Any = None  # Data, with handles for what is not.
    failure: Failure | None = None
    changed: tuple[int, ...] = ()  # The arguments that the call altered: by position, then the keywords.
    sightings: tuple[Sighting, ...] = ()
    reached: tuple[int, ...] = ()  # The marks of the branches that it took.
    printed: str = ""  # The end of it.


class LimitReached(BaseException):
    """Not an Exception, so that the student's `except Exception` lets it through."""
