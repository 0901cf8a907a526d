"""The functions that a file of checks calls: `points`, `fail`, `passes` and `following`."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NoReturn, TypeVar

import numpy as np

from numgrade.checks.formatting import show_value
from numgrade.checks.functions import Case, Function
from numgrade.checks.harness import root_of
from numgrade.checks.nonfinite import first_nonfinite
from numgrade.checks.plain_functions import as_function
from numgrade.instrument.numbers import flat_numbers
from numgrade.model.findings import CODES, CheckFailed, Example, Finding, Picture
from numgrade.model.messages import Message, printable, say

F = TypeVar("F", bound=Callable)
T = TypeVar("T")


@dataclass(frozen=True)
class Worth:
    points: float
    needs: tuple[str, ...]


def points(value: float, needs: Sequence[Callable] = ()) -> Callable[[F], F]:
    """What a hidden check is worth. It earns nothing unless the checks that it `needs` pass too."""
    if not isinstance(value, int | float) or not 0 < value < math.inf:
        raise ValueError("points must be a positive number, as in @points(2)")
    if not isinstance(needs, list | tuple) or not all(map(callable, needs)):
        raise ValueError("needs must be a list of checks, as in needs=[test_values]")

    def decorate(check: F) -> F:
        check.worth = Worth(value, tuple(other.__name__ for other in needs))  # type: ignore[attr-defined]
        return check

    return decorate


def fail(
    function: Function | Callable, case: Case, message: Message | str, code: str = "wrong-result"
) -> NoReturn:
    """Fail with a finding of your own, which shows the call."""
    __tracebackhide__ = True
    if code not in CODES:
        raise ValueError(f"{code!r} is not a finding's code; use one of {', '.join(CODES)}")
    function = as_function(function, case)
    message = Message(printable(message)) if isinstance(message, str) else message
    example = Example(function.show(case))
    raise CheckFailed(Finding(code, message, function.name, example=example))


def passes(probe: Callable[..., object], function: Function, *args: object) -> bool:
    """Whether `probe(function, *args)` passes. The running check neither fails nor earns anything by it."""
    try:
        with function.harness.aside():
            probe(function, *args)
    except CheckFailed:
        return False
    return True


def following(function: Function | Callable, cases: Iterable[T], first: int = 1) -> Iterator[T]:
    """The `first` cases, and then more for as long as they have left a branch of `function` untaken.

    Right work passes them all, so stopping early harms nobody. Code whose branches are not recorded,
    such as the reference's, is given every case.
    """
    if not isinstance(function, Function):
        yield from cases
        return
    log, untaken = function.harness.log, function.program.branches_of(root_of(function.name))
    read = len(log)
    for number, case in enumerate(cases):
        if untaken is not None:
            untaken = untaken.difference(*(entry.reached for entry in log[read:]))
            read = len(log)
            if number >= first and not untaken:
                return
        yield case


def wrong_result(
    function: Function,
    case: Case,
    message: Message,
    got: object,
    expected: object = ...,
    picture: Picture | None = None,
    parts: Sequence[str] = (),
) -> CheckFailed:
    """The failure to raise for a call that returned `got`. It finds the line of an unwanted NaN or infinity."""
    wanted = "" if expected is ... else show_value(expected, parts)
    example = Example(function.show(case), wanted, show_value(got, parts))
    finding = Finding("wrong-result", message, function.name, example=example, picture=picture)
    if function.harness.explains and _nonfinite(got) > _nonfinite(expected):
        with function.harness.aside():
            place = first_nonfinite(function, case, None if expected is ... else expected)
        if place:
            finding = replace(
                finding, place=place, details=(say("The first NaN or infinity appears on this line."),)
            )
    return CheckFailed(finding)


def _nonfinite(value: object) -> int:
    return int(np.sum(~np.isfinite(flat_numbers(value))))
