"""The picture of a finding, as SVG. It needs only the standard library, so every student's notebook can draw it."""

from collections.abc import Callable

from numgrade.model.findings import Picture
from numgrade.model.messages import Catalog
from numgrade.render.pictures import curve, digits, leak, rows, split_strips
from numgrade.render.pictures.svg_canvas import Canvas

_LAYOUTS: dict[str, Callable[..., None]] = {
    "digits": digits.draw,
    "leak": leak.draw,
    "splits": split_strips.draw,
    "curve": curve.draw,
    "rows": rows.draw,
}


def svg(picture: Picture, catalog: Catalog) -> str:
    """One `<svg>` element with no ids, so that any number fit on a page. The caption is not part of it."""
    canvas = Canvas(catalog)
    _LAYOUTS[picture.kind](canvas, **picture.data)
    return canvas.svg()
