"""Marking the line where held-out values get into a function, and naming the value."""

import itertools
import os
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from numgrade.checks.functions import Case, Function
from numgrade.checks.nonfinite import snippets_of
from numgrade.checks.program import Program
from numgrade.instrument.numbers import flat_numbers
from numgrade.instrument.origins import Split
from numgrade.instrument.replay import Experiment, Record, Replay, Restore
from numgrade.instrument.search import Replayed, first_culprit
from numgrade.model.findings import Finding
from numgrade.model.messages import Message, say
from numgrade.runtime.frames import Line
from numgrade.runtime.watch import Sighting

_SECONDS = 5  # For one search.
_LONGEST_NAME = 60
_MOST_RUNS = 6  # Of consecutive rows, in a message.


@dataclass(frozen=True)
class Leak:
    """An experiment that has shown a leak: two cases that differ in `rows` of the argument `name`."""

    plain: Case
    changed: Case
    name: str
    rows: Sequence[int]
    watched: Callable[[Any], Any]  # From a result to the part of it in which the leak shows.
    fold: int | None = None  # The fold that holds the rows out, counted from 0.
    timeline: bool = False


def located(finding: Finding, function: Function, leak: Leak) -> Finding:
    """The finding with the line at fault marked, or with none if it cannot be found."""
    with suppress(Exception), function.harness.aside():  # Whatever goes wrong here, the leak stands.
        if function.harness.explains and (found := _search(function, leak)):
            culprit, score = found
            value = say("The choice on this line") if score else name_value(culprit.name, culprit.helper)
            lines = [culprit.line, culprit.made_at, score.line if score else None]
            finding = with_lines(finding, function.program, lines)
            return replace(finding, details=(_say_source(value, leak), *finding.details))
    return replace(finding, place=None)


def _search(function: Function, leak: Leak) -> tuple[Sighting, Sighting | None] | None:
    """The culprit and, where that is a choice, the score that it goes by."""
    search, attempts = (snippets_of(function), os.urandom(8).hex()), itertools.count()
    deadline = time.monotonic() + _SECONDS
    plain = function.run(leak.plain, Record(*search, next(attempts))).value
    is_error = isinstance(leak.watched(plain), float)
    returned = flat_numbers(leak.watched(plain) if is_error else plain)
    total = len(leak.plain[leak.name])
    experiment = Experiment(len(leak.rows), total, tuple(returned[:100].tolist()))

    def replay(restore: Restore) -> Replayed:
        if time.monotonic() > deadline:
            raise TimeoutError
        outcome = function.attempt(leak.changed, Replay(*search, next(attempts), experiment, restore))
        return Replayed(
            None if outcome.failure else flat_numbers(leak.watched(outcome.value)), outcome.sightings
        )

    culprit = first_culprit(replay, "spread") or first_culprit(replay, "move")
    if culprit and (culprit.is_returned or f"_{culprit.routine}".endswith(("_score", "_error"))):
        # Working out the test error is right. Choosing by it is not.
        if choice := first_culprit(replay, "choice"):
            return choice, culprit
        if is_error:  # Held-out rows must move that.
            return None
    return (culprit, None) if culprit else None


def located_split(
    finding: Finding, function: Function, case: Case, train: Sequence[int], test: Sequence[int]
) -> Finding:
    """The same for a function that returns splits, one of which trains on rows that it must not."""
    watch = Split(snippets_of(function), tuple(map(int, train)), tuple(map(int, test)))
    lines: list[Line | None] = []
    with suppress(Exception), function.harness.aside():
        if function.harness.explains:
            lines = [sighting.line for sighting in function.attempt(case, watch).sightings]
    if set(test) <= set(train):  # The list of all rows is right in itself.
        lines.reverse()
    return with_lines(finding, function.program, lines)


def show_rows(rows: Any) -> str:
    """3, 4, 5, 9 as "3–5, 9"."""
    runs = np.split(np.asarray(rows), np.flatnonzero(np.diff(rows) != 1) + 1)
    shown = [f"{run[0]}–{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs if len(run)]
    return ", ".join(shown if len(shown) <= _MOST_RUNS else [*shown[: _MOST_RUNS - 2], "…", shown[-1]])


def name_rows(name: str, rows: Any) -> Message:
    if len(rows) == 1:
        return say("row %(row)s of %(name)s", row=rows[0], name=name)
    return say("rows %(rows)s of %(name)s", rows=show_rows(rows), name=name)


def name_value(name: str, helper: str) -> Message | str:
    value = f"`{name[:_LONGEST_NAME]}`"
    if not helper:
        return value
    return say("Through this line, %(value)s in %(helper)s", value=value, helper=helper[:_LONGEST_NAME])


def with_lines(finding: Finding, program: Program, lines: Sequence[Line | None]) -> Finding:
    """The finding with the first of the `lines` marked, and the others shown beside it."""
    places = [place for line in dict.fromkeys(lines) if line and (place := program.place(line))]
    return replace(finding, place=places[0] if places else None, also=tuple(places[1:]))


def _say_source(value: Message | str, leak: Leak) -> Message:
    rows = name_rows(leak.name, leak.rows)
    if leak.timeline:
        return say(
            "%(value)s is computed from %(rows)s, which the forecast cannot know yet.", value=value, rows=rows
        )
    if leak.fold is None:
        return say("%(value)s is computed from %(rows)s, which must stay held out.", value=value, rows=rows)
    return say(
        "%(value)s is computed from %(rows)s, which fold %(fold)s holds out.",
        value=value,
        rows=rows,
        fold=leak.fold + 1,
    )
