"""Finding the line where held-out values get in."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from numgrade.checks.functions import Case, Function
from numgrade.model.findings import Finding


@dataclass(frozen=True)
class Leak:
    """An experiment that has shown a leak, in a form that can be run again."""

    # Each is a plain case, and the same with `rows` of the argument `name` changed.
    pairs: Sequence[tuple[Case, Case]]
    name: str
    rows: Sequence[int]
    # Whether something moved that must not, from the results of the plain cases and of the changed ones.
    moved: Callable[[list[Any], list[Any]], bool]
    fold: int | None = None  # The fold that holds the rows out, counted from 0.
    timeline: bool = False


def located(finding: Finding, function: Function, leak: Leak) -> Finding:
    """The finding with the lines at fault marked, or with none if they cannot be found."""
    return replace(finding, place=None)
