"""What an instrument is to a session: it is sent along with a request, and reports what it saw."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass

from numgrade.runtime.frames import Line


@dataclass(frozen=True)
class Sighting:
    """What a watch saw while `line` ran, such as a Gram matrix, a call of a routine or a changed value."""

    line: Line
    name: str = ""  # The matrix's name, such as AᵀA, the routine's, or the student's name for the value.
    # From the tracer:
    passed_to: str = ""  # The solver that was given the matrix.
    count: int = 1  # Calls of the routine, a stack of matrices counting one each.
    # From a replay:
    step: int = 0  # The value's place among all those of the plain run.
    routine: str = ""  # What was called to make it, by the last part of its name.
    made_at: Line | None = None  # Where it was made, if that is not `line`.
    helper: str = ""  # The function in which it was made, if `line` is a caller's.
    is_returned: bool = False  # Whether it is on its way to a number that the function returns.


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
