"""A leak in a whole program: which of the scored rows were changed, and whose predictions moved."""

from collections.abc import Sequence

from numgrade.model.messages import say
from numgrade.render.pictures.axes import Grid
from numgrade.render.pictures.svg_canvas import FAULT, INK, PALE_BLUE, WIDTH, Canvas, Style

_CHANGED = Style(INK, box=PALE_BLUE, marker="dot", size=3.5)
_LABELS = 8


def draw(canvas: Canvas, rows: Sequence[int], changed: Sequence[int], moved: Sequence[int]) -> None:
    canvas.heading(say("Rows that the error is measured on"))
    grid = Grid.place(canvas, (12, 12), len(rows), 2, 22)
    for line, (marked, style) in enumerate([(changed, _CHANGED), (moved, FAULT)]):
        canvas.cells([grid.cell(line, i) for i, row in enumerate(rows) if row in marked], style)
    grid.rules(canvas)
    y = canvas.reserve(20) + 9
    for i in range(0, len(rows), len(rows) // _LABELS + 1):
        left, _, width, _ = grid.cell(0, i)
        canvas.label((left + width / 2, y), str(rows[i]), "middle" if i else "start")
    canvas.label((WIDTH / 2, canvas.reserve(22) + 6), say("row of the table, counted from 0"), "middle", INK)
    if changed:
        canvas.key(_CHANGED, say("changed in the experiment"))
    canvas.key(FAULT, say("leak: its prediction moved"))
