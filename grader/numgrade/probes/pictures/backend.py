"""Shapes to SVG, through matplotlib's renderer.

A Figure measures every label with fonts that may lack Chinese, follows the style that a student's notebook
has set, and takes several times as long. The renderer leaves text to the browser.
"""

import io
from collections.abc import Sequence
from functools import lru_cache

import matplotlib
import numpy as np
from matplotlib.backends.backend_svg import RendererSVG
from matplotlib.colors import to_rgb
from matplotlib.font_manager import FontProperties
from matplotlib.markers import MarkerStyle
from matplotlib.path import Path
from matplotlib.text import Text
from matplotlib.transforms import Affine2D

from numgrade.probes.pictures.sheet import FONT_SIZE, WHITE, WIDTH, Boxes, Label, Lines, Marks, Point, Shape


@lru_cache(maxsize=64)
def to_svg(shapes: tuple[Shape, ...], height: float) -> str:
    height += 4
    out = io.StringIO()
    with matplotlib.rc_context({"svg.fonttype": "none", "font.sans-serif": ["system-ui"]}):
        renderer = RendererSVG(
            WIDTH, height, out, metadata=dict.fromkeys(["Creator", "Date", "Format", "Type"])
        )
        # Paper of its own keeps the picture readable in a dark notebook.
        for shape in (Boxes(((0, 0, WIDTH, height),), WHITE), *shapes):
            _draw(renderer, shape)
        renderer.finalize()
    document = out.getvalue()
    return document[document.index("<svg") :]


def _draw(renderer: RendererSVG, shape: Shape) -> None:
    pen = renderer.new_gc()
    pen.set_foreground(shape.color)
    fill = None
    match shape:
        case Label((x, y), text, align, _, bold):
            weight = "bold" if bold else "normal"
            font = FontProperties(family="sans-serif", style="normal", weight=weight, size=FONT_SIZE)
            baseline = y + 0.35 * FONT_SIZE
            anchor = Text(x, renderer.height - baseline, horizontalalignment=align, fontproperties=font)
            renderer.draw_text(pen, x, baseline, text, font, 0, mtext=anchor)
            return
        case Lines(lines, _, width, dashes):
            pen.set_dashes(0, dashes)
            path = _joined(lines)
        case Boxes(boxes, color):
            width, fill = 0, to_rgb(color)
            path = _joined([((x, y), (x + w, y), (x + w, y + h), (x, y + h)) for x, y, w, h in boxes])
        case Marks(points, name, color, size):
            marker = MarkerStyle(name, fillstyle="full")
            width, fill = (0, to_rgb(color)) if marker.is_filled() else (1.5, None)
            outline = marker.get_path().transformed(marker.get_transform() + Affine2D().scale(size, -size))
            vertices = (np.reshape(points, (-1, 1, 2)) + outline.vertices).reshape(-1, 2)
            path = Path(vertices.round(1), np.tile(np.asarray(outline.codes), len(points)))
    if len(path):
        pen.set_linewidth(width)
        renderer.draw_path(pen, path, Affine2D().scale(1, -1).translate(0, renderer.height), fill)


def _joined(lines: Sequence[Sequence[Point]]) -> Path:
    """One path for all `lines`: each path drawn has a fixed cost, and each decimal adds to the page."""
    vertices = np.reshape([at for line in lines for at in line], (-1, 2))
    codes = [Path.LINETO if i else Path.MOVETO for line in lines for i in range(len(line))]
    return Path(vertices.round(1), codes)
