"""Marking the line where held-out values get in, and naming the value."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from numgrade.checks.functions import Case, Function
from numgrade.checks.harness import Harness
from numgrade.checks.origins import sources_of
from numgrade.instrument.origins import Split
from numgrade.model.findings import Finding
from numgrade.model.messages import Message, say
from numgrade.probes.searching import Culprit, Leak, Search
from numgrade.runtime.frames import Line

_MOST_LINES = 3
_LONGEST_NAME = 60
_MOST_RUNS = 6  # Of consecutive rows, in a message.

# Several checks may fail on one leak.
_known: WeakKeyDictionary[Harness, dict[tuple, list[Culprit]]] = WeakKeyDictionary()


def located(finding: Finding, function: Function, leak: Leak) -> Finding:
    """The finding with the lines at fault marked, or with none if they cannot be found."""
    harness = function.harness
    known, key = _known.setdefault(harness, {}), (function.name, leak.name, bool(harness.stand_ins))
    try:
        if harness.explains and known.get(key) != []:
            with harness.aside():
                known[key], rows = Search(function, leak).run(known.pop(key, []))
            if known[key]:
                return _marked(finding, function, known[key], _say_source(leak, rows))
    except Exception:  # Whatever goes wrong here, the leak stands.
        known[key] = []
    return replace(finding, place=None)


def located_split(
    finding: Finding, function: Function, case: Case, train: Sequence[int], test: Sequence[int]
) -> Finding:
    """The same for a function that returns splits, one of which trains on rows that it must not."""
    watch = Split(sources_of(function), tuple(map(int, train)), tuple(map(int, test)))
    lines = []
    with suppress(Exception), function.harness.aside():
        if function.harness.explains:
            lines = [sighting.line for sighting in function.attempt(case, watch).sightings]
    if set(test) <= set(train):  # The list of all rows is right in itself.
        lines.reverse()
    return _with_lines(finding, function, lines)


def show_rows(rows: Any) -> str:
    """3, 4, 5, 9 as "3–5, 9"."""
    runs = np.split(np.asarray(rows), np.flatnonzero(np.diff(rows) != 1) + 1)
    shown = [f"{run[0]}–{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs if len(run)]
    return ", ".join(shown if len(shown) <= _MOST_RUNS else [*shown[: _MOST_RUNS - 2], "…", shown[-1]])


def name_rows(name: str, rows: Any) -> Message:
    if len(rows) == 1:
        return say("row %(row)s of %(name)s", row=rows[0], name=name)
    return say("rows %(rows)s of %(name)s", rows=show_rows(rows), name=name)


def _say_source(leak: Leak, rows: Sequence[int]) -> Callable[[Message | str], Message]:
    named = name_rows(leak.name, rows)

    def sentence(value: Message | str) -> Message:
        if leak.timeline:
            return say(
                "%(value)s is computed from %(rows)s, which the forecast cannot know yet.",
                value=value,
                rows=named,
            )
        if leak.fold is None:
            return say(
                "%(value)s is computed from %(rows)s, which must stay held out.", value=value, rows=named
            )
        return say(
            "%(value)s is computed from %(rows)s, which fold %(fold)s holds out.",
            value=value,
            rows=named,
            fold=leak.fold + 1,
        )

    return sentence


def _marked(
    finding: Finding,
    function: Function,
    culprits: list[Culprit],
    sentence: Callable[[Message | str], Message],
) -> Finding:
    first, *others = culprits
    value: Message | str = f"`{first.seen('marked')[0].what[:_LONGEST_NAME]}`"
    for helper in first.seen("helper")[:1]:
        value = say(
            "Through this line, %(value)s in %(helper)s", value=value, helper=helper.what[:_LONGEST_NAME]
        )
    scored = []
    if first.suspicion == "decision":
        value = say("The choice on this line")
        scored = others[0].seen("far", "marked")[:1]  # Where the errors are asked for.
    lines = [
        first.line,
        *(sighting.line for sighting in [*scored, *first.seen("near")]),
        *(other.line for other in others),
        *(sighting.line for culprit in culprits for sighting in culprit.seen("near", "far")),
    ]
    finding = _with_lines(finding, function, lines)
    return replace(finding, details=(sentence(value), *finding.details)) if finding.place else finding


def _with_lines(finding: Finding, function: Function, lines: list[Line]) -> Finding:
    places = [place for line in dict.fromkeys(lines) if (place := function.program.place(line))]
    return replace(finding, place=places[0] if places else None, also=tuple(places[1:_MOST_LINES]))
