"""A leak: for each output, which rows train and which are held out, and which of them moved it."""

from collections.abc import Sequence
from itertools import groupby
from typing import Any

from numgrade.model.messages import Message, say
from numgrade.render.pictures.axes import Grid
from numgrade.render.pictures.svg_canvas import (
    BLUE,
    FAULT,
    INK,
    PALE_BLUE,
    PALE_ORANGE,
    PAPER,
    WIDTH,
    Canvas,
    Style,
)

_MOST_OUTPUTS = 16

TRAINS = Style(INK, box=PALE_BLUE)
HELD_OUT = Style(INK, box=PALE_ORANGE)
UNUSED = Style(INK, box=PAPER)
MOVED = Style(BLUE, marker="dot", size=3.5)

_KEY = {
    TRAINS: say("training row"),
    HELD_OUT: say("held-out row"),
    UNUSED: say("in neither"),
    MOVED: say("moved the result, as it may"),
    FAULT: say("leak: held out, yet it moved the result"),
}
_KEY_IN_TIME = _KEY | {TRAINS: say("row that is known by then"), HELD_OUT: say("held out: not known by then")}


def draw(
    canvas: Canvas,
    inputs: list[dict[str, Any]],
    outputs: Sequence[object],
    timeline: bool = False,
    folds: Sequence[int] = (),
    held_out: Sequence[Sequence[int]] = (),
) -> None:
    """Without `held_out`, every row that does not train is taken to be held out."""
    order = _shown_outputs(inputs, len(outputs), folds)
    names = [canvas.catalog.get(str(outputs[i]), str(outputs[i])) for i in order]
    margins = (min(130, 12 + 7.5 * max(len(name.encode()) for name in names)), 50 if folds else 10)
    line_height = 22 if len(names) <= 4 else 12
    key, shown = _KEY_IN_TIME if timeline else _KEY, set()

    for changed in [changed for changed in inputs if any(_leaks(changed, i) for i in order)] or inputs:
        name, rows = changed["name"], len(changed["allowed"][0])
        heading, down = _titles(name, names)
        canvas.heading(heading)
        canvas.label((4, canvas.reserve(18) + 7), down, color=INK)
        grid = Grid.place(canvas, margins, rows, len(names), line_height)
        cells: dict[Style, list] = {style: [] for style in key}
        for line, i in enumerate(order):
            masks = [other["allowed"][i] for other in inputs if len(other["allowed"][i]) == rows]
            for row, (allowed, moved) in enumerate(zip(changed["allowed"][i], changed["moved"][i])):
                # A prediction may use its own row's features, although that row is held out.
                trains = all(mask[row] for mask in masks) and (timeline or str(row) != names[line])
                role = TRAINS if trains else HELD_OUT if not held_out or row in held_out[i] else UNUSED
                cells[role].append(grid.cell(line, row))
                if moved:
                    cells[MOVED if allowed else FAULT].append(grid.cell(line, row))
        for style, boxes in cells.items():
            canvas.cells(boxes, style)
        shown |= {style for style, boxes in cells.items() if boxes}
        grid.rules(canvas)
        grid.numbers(canvas)
        for line, output in enumerate(names):
            canvas.label((grid.left - 5, grid.middle(line)), output, "end")
        _mark_folds(canvas, grid, [folds[i] for i in order] if folds else [])
        across = say("changed row of %(name)s", name=name)
        if timeline:
            across = say("changed row of %(name)s, in time order →", name=name)
        canvas.label(((WIDTH + margins[0] - margins[1]) / 2, canvas.reserve(22) + 6), across, "middle", INK)

    for style, meaning in key.items():
        if style in shown:
            canvas.key(style, meaning)


def _titles(name: str, outputs: list[str]) -> tuple[Message, Message]:
    """Of the panel, and of its upright axis."""
    if not all(map(str.isdigit, outputs)):
        return say("Rows of %(name)s that move the result", name=name), say("↓ part of the result")
    if len(outputs) == 1:
        heading = say("Rows of %(name)s that move prediction %(row)s", name=name, row=outputs[0])
        return heading, say("↓ predicted row")
    return say("Rows of %(name)s that move each output row", name=name), say("↓ row of the result")


def _shown_outputs(inputs: list[dict[str, Any]], count: int, folds: Sequence[int]) -> list[int]:
    """Of many, those around the one with the most leaks, which the caption speaks of."""
    # Shuffled folds show as bands only once their outputs stand together.
    order = sorted(range(count), key=lambda i: folds[i] if folds else 0)
    leaks = max(([_leaks(changed, i) for i in range(count)] for changed in inputs), key=sum)
    start = max(0, min(order.index(leaks.index(max(leaks))) - _MOST_OUTPUTS // 2, count - _MOST_OUTPUTS))
    return order[start : start + _MOST_OUTPUTS]


def _leaks(changed: dict[str, Any], output: int) -> int:
    return sum(
        moved > allowed for moved, allowed in zip(changed["moved"][output], changed["allowed"][output])
    )


def _mark_folds(canvas: Canvas, grid: Grid, folds: list[int]) -> None:
    first = 0
    for fold, members in groupby(folds):
        size = len(list(members))
        if first:
            canvas.rules([grid.rule_above(first, overhang=42)], INK, 1)
        at = (grid.left + grid.width + 5, grid.middle(first + (size - 1) / 2))
        canvas.label(at, say("fold %(number)s", number=fold + 1))
        first += size
