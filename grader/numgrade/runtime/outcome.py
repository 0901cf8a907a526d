"""The result of running a piece of the student's code: a value or a failure."""

import re
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from numgrade.model.findings import CheckFailed, Finding
from numgrade.model.grades import CannotTell
from numgrade.model.limits import Limit
from numgrade.model.messages import printable
from numgrade.runtime.frames import Line, own_frames
from numgrade.runtime.watch import Sighting


@dataclass(frozen=True)
class Failure:
    kind: Literal["raised", "crashed", "limit", "absent"]
    text: str = ""  # The exception's, how the process ended, or the name that is absent.
    types: tuple[str, ...] = ()  # The exception's class, then its bases.
    frames: tuple[Line, ...] = ()  # The student's own, outermost first.
    cause: str = ""  # In a few words, where it may be ours and not the student's: "import seaborn".
    finding: Finding | None = None  # What a probe that ran beside the code found, or why it could not tell.
    limit: Limit | None = None

    @property
    def was_stopped(self) -> bool:
        """Whether the code ran into a limit or ended its process."""
        return self.kind in ("limit", "crashed")

    @property
    def is_unwritten(self) -> bool:
        """Whether the code raised NotImplementedError, as a stub does."""
        return self.types[:1] == ("NotImplementedError",)

    @property
    def undefined_name(self) -> str | None:
        """The name that a NameError is about."""
        found = re.match(r"name '(\w+)' is not defined", self.text) if "NameError" in self.types else None
        return found[1] if found else None


class Outcome(NamedTuple):
    value: Any = None  # Data, with handles for what is not.
    failure: Failure | None = None
    changed: tuple[int, ...] = ()  # The arguments that the call altered: by position, then the keywords.
    sightings: tuple[Sighting, ...] = ()
    reached: tuple[int, ...] = ()  # The numbers of the branches that it took.
    printed: str = ""  # The end of it.


class LimitReached(BaseException):
    """Not an Exception, so that the student's `except Exception` lets it through."""

    def __init__(self, limit: Limit = "cpu_seconds") -> None:
        self.limit = limit


def failure_of(error: BaseException) -> Failure:
    frames = own_frames(error)
    error.__traceback__ = None  # Frees what the frames held, which may be all the memory there is.
    if isinstance(error, MemoryError):
        return Failure("limit", frames=frames, limit="memory_mib")
    if isinstance(error, LimitReached):
        return Failure("limit", frames=frames, limit=error.limit)
    types = tuple(kind.__name__ for kind in type(error).__mro__)
    if isinstance(error, CannotTell):
        return Failure("raised", "", types, frames, error.cause, Finding("error", error.reason))
    finding = error.finding if isinstance(error, CheckFailed) else None
    return Failure("raised", printable(str(error)[:500]), types, frames, finding=finding)
