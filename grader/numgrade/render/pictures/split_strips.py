"""A wrong split: the student's training and test rows beside the expected ones."""

from itertools import zip_longest

from numgrade.model.messages import Message, say
from numgrade.render.pictures.axes import Grid
from numgrade.render.pictures.svg_canvas import (
    BLUE,
    FAULT,
    INK,
    ORANGE,
    PALE_BLUE,
    PAPER,
    WIDTH,
    Canvas,
    Style,
)

MOST_SHOWN = 8
MARGINS = (60, 10)

TRAIN = Style(INK, box=PALE_BLUE)
TEST = Style(INK, box=BLUE)
UNUSED = Style(INK, box=PAPER)
DIFFERS = Style(ORANGE, marker="triangle", size=7)
STYLES = {(True, False): TRAIN, (False, True): TEST, (True, True): FAULT}  # By (in train, in test).

Roles = list[tuple[bool, bool]]  # One split: for each row, whether it trains and whether it is tested.


def draw(canvas: Canvas, n: int, got: list[list[list[int]]], expected: list[list[list[int]]]) -> None:
    yours, wanted = ([_roles(n, *split) for split in splits] for splits in (got, expected))
    pairs = list(zip_longest(yours, wanted))
    first_wrong = next((i for i, (a, b) in enumerate(pairs) if a != b), 0)
    start = max(0, min(first_wrong - 1, len(pairs) - MOST_SHOWN))
    shown = range(start, min(len(pairs), start + MOST_SHOWN))

    grids = _panel(canvas, say("Your splits"), n, {i: pairs[i][0] for i in shown})
    differences = [
        (x + w / 2, y + h + 4.5)
        for i, grid in grids.items()
        if i < len(wanted)
        for x, y, w, h in (grid.cell(0, row) for row in range(n) if yours[i][row] != wanted[i][row])
    ]
    canvas.plot(differences, DIFFERS)
    if wanted:
        _panel(canvas, say("Expected splits"), n, {i: pairs[i][1] for i in shown})

    canvas.label(((WIDTH + MARGINS[0] - MARGINS[1]) / 2, canvas.reserve(22) + 6), say("row"), "middle", INK)
    if differences:
        canvas.key(DIFFERS, say("differs from the expected split"))
    if any((True, True) in yours[i] for i in grids):
        canvas.key(FAULT, say("in both train and test"))
    canvas.key(TRAIN, say("train"))
    canvas.key(TEST, say("test"))
    canvas.key(UNUSED, say("in neither"))


def _roles(n: int, train: list[int], test: list[int]) -> Roles:
    trained, tested = set(train), set(test)
    return [(row in trained, row in tested) for row in range(n)]


def _panel(canvas: Canvas, title: Message, n: int, splits: dict[int, Roles | None]) -> dict[int, Grid]:
    """A strip for each split, with room below it for marks."""
    canvas.heading(title)
    grids = {}
    for i, roles in splits.items():
        grid = Grid.place(canvas, MARGINS, n, 1, 12)
        if roles is None:
            canvas.label((grid.left + 2, grid.middle(0)), say("no such split"), color=ORANGE, bold=True)
        else:
            for role, style in STYLES.items():
                canvas.cells((grid.cell(0, row) for row in range(n) if roles[row] == role), style)
            grid.rules(canvas)
            grids[i] = grid
        canvas.label((grid.left - 5, grid.middle(0)), say("split %(number)s", number=i + 1), "end")
        canvas.reserve(10)
    if grids:
        grid.numbers(canvas)
    return grids
