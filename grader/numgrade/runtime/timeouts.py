"""How long a request may take. Code that has run out of time once gets less from then on."""

from dataclasses import replace
from opcode import opmap
from types import CodeType

from numgrade.model.limits import Limits
from numgrade.runtime.interpreter import Request
from numgrade.runtime.outcome import Outcome

_AFTER_A_LIMIT = 0.1  # What has run into a limit once is given this share of the time from then on.
_SLOW_START = 3  # Times the limit: once statements have taken this long in all, they get that share too.
_FOR_IMPORTS = 3  # Times the limit: a library that is not loaded yet takes seconds.
_FOR_WATCHING = 4  # Times the limit: watching slows the student's code, which is not their fault.


class Timeouts:
    def __init__(self, limits: Limits) -> None:
        self._seconds = limits.cpu_seconds
        self._ran_out: set[str | None] = set()  # By function; None stands for the statements.
        self._slowest: dict[str | None, float] = {}
        self._loading = 0.0

    def allowance(self, asked: Request | CodeType) -> float:
        """The seconds that this request or statement may take."""
        name = _name_of(asked)
        if isinstance(asked, CodeType) and _imports(asked):
            return _FOR_IMPORTS * self._seconds
        if name in self._ran_out or (name is None and self._loading > _SLOW_START * self._seconds):
            return min(self._seconds, max(_AFTER_A_LIMIT * self._seconds, 3 * self._slowest.get(name, 0)))
        return self._seconds * (_FOR_WATCHING if _is_watched(asked) and name in self._slowest else 1)

    def record(self, asked: Request | CodeType, outcome: Outcome, seconds: float) -> Outcome:
        """Note how long the request took. The outcome comes back, marked if the call had less than its full time."""
        name, failure = _name_of(asked), outcome.failure
        if name is None:
            self._loading += seconds
        if not failure or not failure.was_stopped:
            if name:
                self._slowest[name] = max(self._slowest.get(name, 0), seconds)
        elif failure.limit == "cpu_seconds" and name and name in self._ran_out:
            return outcome._replace(failure=replace(failure, limit="cut_short"))
        # Watching slows right code and meddling can make it loop, which must not count against it.
        elif failure.limit not in (None, "endless") and not _is_watched(asked):
            self._ran_out.add(name)
        return outcome


def _name_of(asked: Request | CodeType) -> str | None:
    if isinstance(asked, CodeType):
        return None
    return asked.name or (asked.owner.type_name if asked.owner else "")


def _is_watched(asked: Request | CodeType) -> bool:
    return isinstance(asked, Request) and asked.watch is not None


def _imports(code: CodeType) -> bool:
    return opmap["IMPORT_NAME"] in code.co_code[::2]
