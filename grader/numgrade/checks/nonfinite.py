"""The line where a NaN or an infinity in a result first appears."""

from contextlib import suppress
from typing import Any

import numpy as np

from numgrade.checks.functions import Case, Function
from numgrade.instrument.numbers import numbers_in
from numgrade.instrument.origins import NonFinite
from numgrade.instrument.rewrite import Snippet
from numgrade.model.findings import Place

_MOST_LINES = 5


def snippets_of(function: Function) -> tuple[Snippet, ...]:
    """The text of the statements that define functions. An observer needs it, as the work is in no file."""
    defining = [
        (file, s) for file, s in function.program.statements if "def " in s.text or "lambda" in s.text
    ]
    return tuple(Snippet(file, s.line, s.text) for file, s in defining if s.node)


def first_nonfinite(function: Function, case: Case, expected: Any = None) -> Place | None:
    """The first line whose arithmetic makes a NaN or an infinity that reaches the result.

    Those that came with the arguments or were written on purpose do not count, nor do those that
    `expected` has in the same place.
    """
    snippets, right = snippets_of(function), numbers_in(expected)

    def unwanted(value: Any) -> int:
        numbers = numbers_in(value)
        if numbers is None:
            return 0
        wanted = ~np.isfinite(right) if right is not None and right.shape == numbers.shape else np.False_
        return int(np.sum(~np.isfinite(numbers) & ~wanted))

    with suppress(Exception), function.harness.aside():  # Whatever goes wrong here, the finding stands.
        outcome = function.attempt(case, NonFinite(snippets))
        count = 0 if outcome.failure else unwanted(outcome.value)
        lines = list(dict.fromkeys(sighting.line for sighting in outcome.sightings if count))[:_MOST_LINES]
        for stop, line in enumerate(lines, 1):
            cleared = function.attempt(case, NonFinite(snippets, frozenset(lines[:stop])))
            if not cleared.failure and unwanted(cleared.value) < count:
                return function.program.place(line)
    return None
