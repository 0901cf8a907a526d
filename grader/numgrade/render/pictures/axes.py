"""The two frames that pictures are drawn in: a chart with axes, and a grid with a column per row of data."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

from numgrade.model.messages import Message
from numgrade.render.pictures.svg_canvas import CELL_EDGE, GREY, INK, WIDTH, Box, Canvas, Point

Range = tuple[float, float]


@dataclass(frozen=True)
class Chart:
    box: Box
    xs: Range
    ys: Range

    def at(self, x: float, y: float) -> Point:
        """Where a value lies on the canvas. What is off the chart lies on its edge."""
        left, top, width, height = self.box
        return left + width * _fraction(x, self.xs), top + height * (1 - _fraction(y, self.ys))

    def axes(self, canvas: Canvas, xs: Mapping[float, str], ys: Mapping[float, str], title: Message) -> None:
        """Grid lines and labels at the ticks `xs` and `ys`, with `title` below."""
        left, top, width, height = self.box
        right, bottom = left + width, top + height
        across = {self.at(x, 0)[0]: text for x, text in xs.items()}
        down = {self.at(0, y)[1]: text for y, text in ys.items()}
        canvas.rules([((x, top), (x, bottom)) for x in across] + [((left, y), (right, y)) for y in down])
        canvas.rules([((left, top), (left, bottom), (right, bottom))], GREY)
        for y, text in down.items():
            canvas.label((left - 6, y), text, "end")
        below = canvas.reserve(40)
        for x, text in across.items():
            canvas.label((x, below + 12), text, "middle")
        canvas.label((left + width / 2, below + 28), title, "middle", INK)


@dataclass(frozen=True)
class Grid:
    left: float
    top: float
    width: float
    columns: int
    lines: int
    line_height: float

    @classmethod
    def place(cls, canvas: Canvas, margins: Range, columns: int, lines: int, line_height: float) -> "Grid":
        top = canvas.reserve(lines * line_height)
        return cls(margins[0], top, WIDTH - sum(margins), columns, lines, line_height)

    def cell(self, line: int, column: int) -> Box:
        step = self.width / self.columns
        return self.left + column * step, self.top + line * self.line_height, step, self.line_height

    def middle(self, line: float) -> float:
        return self.top + (line + 0.5) * self.line_height

    def rule_above(self, line: int, overhang: float = 0) -> tuple[Point, Point]:
        y = self.top + line * self.line_height
        return (self.left, y), (self.left + self.width + overhang, y)

    def rules(self, canvas: Canvas) -> None:
        step, bottom = self.width / self.columns, self.top + self.lines * self.line_height
        edges = range(self.columns + 1) if step >= 6 else (0, self.columns)
        upright = [((self.left + i * step, self.top), (self.left + i * step, bottom)) for i in edges]
        canvas.rules([*upright, *map(self.rule_above, range(self.lines + 1))], CELL_EDGE)

    def numbers(self, canvas: Canvas) -> None:
        step, y = self.width / self.columns, canvas.reserve(20) + 9
        for column in range(0, self.columns, int(round_step(max(1, 24 / step)))):
            canvas.label((self.left + (column + 0.5) * step, y), str(column), "middle")


def round_step(least: float) -> float:
    """The first of 1, 2, 5, 10, 20... or their decimal fractions that reaches `least`."""
    power = 10.0 ** math.floor(math.log10(least))
    return next(power * factor for factor in (1, 2, 5, 10, 20) if power * factor >= least)


def decades(span: Range) -> dict[float, str]:
    """Up to six ticks for an axis that holds logarithms."""
    step = max(1, math.ceil((span[1] - span[0]) / 5))
    powers = range(math.ceil(span[0] / step) * step, math.floor(span[1]) + 1, step)
    return {power: f"1e{power}" if abs(power) > 2 else f"{10.0**power:g}" for power in powers}


def _fraction(value: float, span: Range) -> float:
    return min(1, max(0, (value - span[0]) / (span[1] - span[0])))
