"""A picture as a list of shapes, laid out from the top down. Lengths are in points."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal

from numgrade.model.messages import Catalog, Message

WIDTH = 330  # A phone shows this at about one pixel a point.
FONT_SIZE = 12

# After Okabe and Ito. They also differ in lightness, and a fault always has a shape of its own.
INK, GREY, RULE, WHITE = "#1c2430", "#566070", "#d5dae1", "#ffffff"
CELL_EDGE = "#aebdcb"
BLUE, PALE_BLUE, ORANGE = "#00629b", "#c4e0f3", "#c74e00"

Point = tuple[float, float]
Box = tuple[float, float, float, float]  # Left, top, width, height.
Align = Literal["left", "center", "right"]


@dataclass(frozen=True)
class Label:
    at: Point  # The middle of the text's height.
    text: str
    align: Align
    color: str
    bold: bool


@dataclass(frozen=True)
class Lines:
    lines: tuple[tuple[Point, ...], ...]
    color: str
    width: float = 0.7
    dashes: tuple[float, ...] | None = None


@dataclass(frozen=True)
class Boxes:
    boxes: tuple[Box, ...]
    color: str


@dataclass(frozen=True)
class Marks:
    points: tuple[Point, ...]
    marker: str  # One of matplotlib's.
    color: str
    size: float = 7


Shape = Label | Lines | Boxes | Marks


@dataclass(frozen=True)
class Style:
    """How one kind of thing looks, in the picture and in its key: any of a box, a line and a marker."""

    color: str
    box: str | None = None
    line: float = 0
    dashes: tuple[float, ...] | None = None
    marker: str | None = None
    size: float = 7


FAULT = Style(WHITE, box=ORANGE, marker="x", size=5)


@dataclass
class Sheet:
    catalog: Catalog
    shapes: list[Shape] = field(default_factory=list)
    height: float = 4  # Of what has been laid out so far.

    def reserve(self, height: float) -> float:
        """Take the next `height` points of the sheet, and return where they begin."""
        self.height += height
        return self.height - height

    def label(
        self, at: Point, text: Message | str, align: Align = "left", color: str = GREY, bold: bool = False
    ) -> None:
        words = text if isinstance(text, str) else text.render(self.catalog)
        self.shapes.append(Label(at, words, align, color, bold))

    def heading(self, text: Message) -> None:
        self.label((4, self.reserve(24) + 11), text, color=INK, bold=True)

    def rules(self, lines: Iterable[tuple[Point, ...]], color: str = RULE, width: float = 0.7) -> None:
        self.shapes.append(Lines(tuple(lines), color, width))

    def cells(self, boxes: Iterable[Box], style: Style) -> None:
        boxes = tuple(boxes)
        if style.box:
            self.shapes.append(Boxes(boxes, style.box))
        if style.marker and boxes:
            centres = tuple((x + w / 2, y + h / 2) for x, y, w, h in boxes)
            self.shapes.append(Marks(centres, style.marker, style.color, min(style.size, boxes[0][2])))

    def plot(self, points: Iterable[Point], style: Style) -> None:
        points = tuple(points)
        if style.line:
            self.shapes.append(Lines((points,), style.color, style.line, style.dashes))
        if style.marker:
            self.shapes.append(Marks(points, style.marker, style.color, style.size))

    def key(self, style: Style, text: Message) -> None:
        """A line to each entry, since only the browser knows how wide a translation is."""
        y = self.reserve(17) + 8
        if style.line:
            self.shapes.append(Lines((((4, y), (26, y)),), style.color, style.line, style.dashes))
        if style.box:
            self.shapes.append(Boxes(((7.3, y - 6.2, 15.4, 12.4),), CELL_EDGE))
        self.cells([(8, y - 5.5, 14, 11)], style)
        self.label((32, y), text, color=INK)
