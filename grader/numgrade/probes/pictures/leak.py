"""A leak: which input rows moved which outputs, with the forbidden cells standing out."""

import math
from collections.abc import Sequence
from itertools import groupby
from typing import Any

import numpy as np

from numgrade.model.messages import Message, say
from numgrade.probes.pictures.frames import Grid
from numgrade.probes.pictures.sheet import BLUE, FAULT, INK, PALE_BLUE, WHITE, WIDTH, Sheet, Style

# A cell's look and meaning, by (allowed, moved).
STATES = {
    (False, True): (FAULT, say("leak: must not matter, but moved the output")),
    (False, False): (Style(INK, box=WHITE), say("must not matter, and did not")),
    (True, True): (Style(BLUE, box=PALE_BLUE, marker="s", size=3), say("may be used, and moved the output")),
    (True, False): (Style(BLUE, box=PALE_BLUE), say("may be used")),
}


def draw(
    sheet: Sheet,
    inputs: list[dict[str, Any]],
    outputs: Sequence[object],
    timeline: bool = False,
    folds: Sequence[int] = (),
) -> None:
    # Shuffled folds show as bands only once their outputs stand together.
    order = sorted(range(len(outputs)), key=lambda i: folds[i] if folds else 0)
    names = [sheet.catalog.get(str(outputs[i]), str(outputs[i])) for i in order]
    margins = (min(130, 12 + 7.5 * max(len(name.encode()) for name in names)), 46 if folds else 10)
    line_height = 22 if len(names) <= 4 else 12 if len(names) <= 16 else 9
    shown = set()

    for changed in [changed for changed in inputs if _leaks(changed)] or inputs:
        sheet.heading(_heading(changed["name"], names))
        grid = Grid.place(sheet, margins, len(changed["allowed"][0]), len(names), line_height)
        states = {
            (line, column): (bool(allowed), bool(moved))
            for line, i in enumerate(order)
            for column, (allowed, moved) in enumerate(zip(changed["allowed"][i], changed["moved"][i]))
        }
        shown |= set(states.values())
        for state, (style, _) in STATES.items():
            sheet.cells((grid.cell(*where) for where in states if states[where] == state), style)
        grid.rules(sheet)
        grid.numbers(sheet)
        for line in range(0, len(names), math.ceil(12 / line_height)):
            sheet.label((grid.left - 5, grid.middle(line)), names[line], "right")
        _mark_folds(sheet, grid, sorted(folds))

    across = say("changed row, in time order →") if timeline else say("changed row")
    sheet.label(((WIDTH + margins[0] - margins[1]) / 2, sheet.reserve(22) + 6), across, "center", INK)
    for state, (style, meaning) in STATES.items():
        if state in shown:
            sheet.key(style, meaning)


def _heading(name: str, outputs: list[str]) -> Message:
    if not all(map(str.isdigit, outputs)):
        return say("Rows of %(name)s that move the result", name=name)
    if len(outputs) == 1:
        return say("Rows of %(name)s that move prediction %(row)s", name=name, row=outputs[0])
    return say("Rows of %(name)s that move each output row", name=name)


def _leaks(changed: dict[str, Any]) -> bool:
    return bool(np.greater(changed["moved"], changed["allowed"]).any())


def _mark_folds(sheet: Sheet, grid: Grid, folds: list[int]) -> None:
    first = 0
    for fold, members in groupby(folds):
        size = len(list(members))
        if first:
            sheet.rules([grid.rule_above(first, overhang=42)], INK, 1)
        at = (grid.left + grid.width + 5, grid.middle(first + (size - 1) / 2))
        sheet.label(at, say("fold %(number)s", number=fold + 1))
        first += size
