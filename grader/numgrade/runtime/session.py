"""Running statements in a namespace, and calling the functions that they define."""

import sys
from contextlib import nullcontext
from types import CodeType
from typing import Any, Protocol

from numgrade.runtime.arguments import copied, unchanged
from numgrade.runtime.frames import own_frames
from numgrade.runtime.outcome import Failure, LimitReached, Outcome, Watch
from numgrade.runtime.plain import to_plain


class Caller(Protocol):
    def call(self, name: str, args: tuple, watch: Watch | None = None) -> Outcome: ...


class Runner(Caller, Protocol):
    """A Session, in this process or behind the process boundary."""

    def execute(self, code: CodeType) -> Outcome: ...


class Session:
    def __init__(self, namespace: dict[str, Any]) -> None:
        self.namespace = namespace

    def execute(self, code: CodeType) -> Outcome:
        try:
            exec(code, self.namespace)
        except KeyboardInterrupt:
            raise
        except BaseException as error:
            return Outcome(failure=failure_of(error))
        pyplot = sys.modules.get("matplotlib.pyplot")
        if pyplot and "show" in code.co_names and pyplot.get_fignums():
            pyplot.close("all")
            return Outcome(failure=Failure("plot"))
        return Outcome()

    def call(self, name: str, args: tuple, watch: Watch | None = None) -> Outcome:
        function = self.namespace.get(name)
        if not callable(function):
            return Outcome(failure=Failure("absent"))
        handed = copied(args)
        try:
            with watch.around(function, handed) if watch else nullcontext(()) as seen:
                value = to_plain(function(*handed))  # A generator does its work only now.
        except KeyboardInterrupt:
            raise
        except BaseException as error:
            return Outcome(failure=failure_of(error))
        changed = tuple(i for i, pair in enumerate(zip(args, handed)) if not unchanged(*pair))
        return Outcome(value, None, changed, tuple(seen))


def failure_of(error: BaseException) -> Failure:
    frames = own_frames(error)
    error.__traceback__ = None  # Frees what the frames held, which may be all the memory there is.
    if isinstance(error, MemoryError):
        return Failure("limit", "memory_mib", frames=frames)
    if isinstance(error, LimitReached):
        return Failure("limit", str(error), frames=frames)
    return Failure("raised", str(error)[:500], tuple(kind.__name__ for kind in type(error).__mro__), frames)
