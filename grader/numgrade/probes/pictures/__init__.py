"""The picture of a finding, as SVG. It also runs in students' notebooks, on matplotlib alone."""

from collections.abc import Callable

from numgrade.model.findings import Picture
from numgrade.model.messages import Catalog
from numgrade.probes.pictures import curve, digits, leak, splits
from numgrade.probes.pictures.sheet import Sheet

_LAYOUTS: dict[str, Callable[..., None]] = {
    "digits": digits.draw,
    "leak": leak.draw,
    "splits": splits.draw,
    "curve": curve.draw,
}


def svg(picture: Picture, catalog: Catalog) -> str:
    """One `<svg>` element with no ids, so that any number fit on a page. The caption is not part of it."""
    from numgrade.probes.pictures.backend import to_svg  # Importing matplotlib costs as much as 100 pictures.

    sheet = Sheet(catalog)
    _LAYOUTS[picture.kind](sheet, **picture.data)
    return to_svg(tuple(sheet.shapes), sheet.height)
