"""What an instrument is to a session: it is sent along with a request, and reports what it saw."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass

from numgrade.runtime.frames import Line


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
