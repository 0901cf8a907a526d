"""A picture as SVG elements, laid out from the top down. Lengths are in points."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal
from xml.etree.ElementTree import Element, SubElement, tostring

from numgrade.model.messages import Catalog, Message

WIDTH = 330  # A phone shows this at about one pixel a point.
_FONT_SIZE = 12

Point = tuple[float, float]
Box = tuple[float, float, float, float]  # Left, top, width, height.


@dataclass(frozen=True)
class Color:
    name: str  # The element's class, by which a dark page gives it another value.
    value: str


# After Okabe and Ito. They also differ in lightness, and a fault always has a shape of its own.
INK, GREY, PAPER = Color("ink", "#1c2430"), Color("grey", "#566070"), Color("paper", "#ffffff")
RULE, CELL_EDGE = Color("rule", "#d5dae1"), Color("edge", "#aebdcb")
BLUE, PALE_BLUE = Color("blue", "#00629b"), Color("pale-blue", "#c4e0f3")
ORANGE, PALE_ORANGE = Color("orange", "#c74e00"), Color("pale-orange", "#ffe9c7")

# Each is a path from the marker's centre, in which r is half its size and d all of it.
_MARKERS = {
    "dot": "m-{r} 0a{r} {r} 0 1 0 {d} 0a{r} {r} 0 1 0-{d} 0",
    "triangle": "m0-{r}l{r} {d}h-{d}z",
    "cross": "m-{r}-{r}l{d} {d}m0-{d}l-{d} {d}",
}


@dataclass(frozen=True)
class Style:
    """How one kind of thing looks, in the picture and in its key: any of a box, a line and a marker."""

    color: Color
    box: Color | None = None
    line: float = 0
    dashes: str = ""
    marker: str | None = None
    size: float = 7


FAULT = Style(PAPER, box=ORANGE, marker="cross", size=5)


class Canvas:
    def __init__(self, catalog: Catalog) -> None:
        self.catalog = catalog
        self._height = 4.0  # Of what has been laid out so far.
        self._root = Element("svg", xmlns="http://www.w3.org/2000/svg", fill="currentColor")
        self._root.attrib |= {"font-family": "system-ui, sans-serif", "font-size": str(_FONT_SIZE)}
        # Paper of its own keeps the picture readable in a dark notebook.
        self._add("rect", PAPER, width="100%", height="100%")

    def svg(self) -> str:
        height = _number(self._height + 4)
        self._root.attrib |= {
            "width": f"{WIDTH}pt",
            "height": f"{height}pt",
            "viewBox": f"0 0 {WIDTH} {height}",
        }
        return tostring(self._root, encoding="unicode")

    def reserve(self, height: float) -> float:
        """Take the next `height` points of the canvas, and return where they begin."""
        self._height += height
        return self._height - height

    def label(
        self,
        at: Point,
        text: Message | str,
        anchor: Literal["start", "middle", "end"] = "start",
        color: Color = GREY,
        bold: bool = False,
    ) -> None:
        """`at` is level with the middle of the text."""
        x, y = _number(at[0]), _number(at[1] + 0.35 * _FONT_SIZE)
        element = self._add("text", color, x=x, y=y, text_anchor=anchor, font_weight="bold" if bold else "")
        element.text = text if isinstance(text, str) else text.render(self.catalog)

    def heading(self, text: Message) -> None:
        self.label((4, self.reserve(24) + 11), text, color=INK, bold=True)

    def rules(
        self, lines: Iterable[Iterable[Point]], color: Color = RULE, width: float = 0.7, dashes: str = ""
    ) -> None:
        """One path for all the `lines`, since each element adds to the page."""
        path = "".join(f"{'L' if i else 'M'}{_point(*at)}" for line in lines for i, at in enumerate(line))
        self._stroke(path, color, width, dashes)

    def cells(self, boxes: Iterable[Box], style: Style) -> None:
        if not (boxes := list(boxes)):
            return
        if style.box:
            outline = "h{0}v{1}h-{0}z".format(*map(_number, boxes[0][2:]))  # All are of one size.
            self._add("path", style.box, d="".join(f"M{_point(x, y)}{outline}" for x, y, _, _ in boxes))
        self._mark([(x + w / 2, y + h / 2) for x, y, w, h in boxes], style, min(style.size, boxes[0][2] / 2))

    def plot(self, points: Iterable[Point], style: Style) -> None:
        points = list(points)
        if style.line:
            self.rules([points], style.color, style.line, style.dashes)
        self._mark(points, style, style.size)

    def key(self, style: Style, text: Message) -> None:
        """A line to each entry, since only the browser knows how wide a translation is."""
        y = self.reserve(17) + 8
        if style.line:
            self.rules([((4, y), (26, y))], style.color, style.line, style.dashes)
        if style.box:
            self.cells([(7.3, y - 6.2, 15.4, 12.4)], Style(INK, box=CELL_EDGE))
        self.cells([(8, y - 5.5, 14, 11)], style)
        self.label((32, y), text, color=INK)

    def _mark(self, points: list[Point], style: Style, size: float) -> None:
        if style.marker and points:
            outline = _MARKERS[style.marker].format(r=round(size / 2, 2), d=round(size, 2))
            path = "".join(f"M{_point(*at)}{outline}" for at in points)
            if style.marker == "cross":
                self._stroke(path, style.color, 1.5)
            else:
                self._add("path", style.color, d=path)

    def _stroke(self, path: str, color: Color, width: float, dashes: str = "") -> None:
        pen = {"stroke": "currentColor", "stroke_width": _number(width), "stroke_dasharray": dashes}
        self._add("path", color, d=path, fill="none", **pen)

    def _add(self, tag: str, color: Color, **attributes: str) -> Element:
        given = {name.replace("_", "-"): value for name, value in attributes.items() if value}
        return SubElement(self._root, tag, {"class": color.name, "color": color.value, **given})


def _number(value: float) -> str:
    return f"{value:.4g}"


def _point(x: float, y: float) -> str:
    return f"{x:.1f} {y:.1f}"
