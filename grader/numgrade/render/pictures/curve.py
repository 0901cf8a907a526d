"""A wrong lambda: the student's CV curve and choice beside the expected ones."""

import math
from collections.abc import Sequence

from numgrade.model.messages import say
from numgrade.render.pictures.axes import Chart, Range, decades, round_step
from numgrade.render.pictures.svg_canvas import BLUE, INK, ORANGE, WIDTH, Canvas, Style

YOURS = Style(ORANGE, line=1.2, marker="dot", size=6)
EXPECTED = Style(BLUE, line=2.5)
YOUR_CHOICE = Style(ORANGE, line=4, dashes="1.5 3")  # Wider, so that it shows where both choices agree.
EXPECTED_CHOICE = Style(BLUE, line=1.5, dashes="7 3")


def draw(
    canvas: Canvas,
    lams: list[float],
    got: Sequence[float | None],
    expected: Sequence[float | None] = (),
    got_lam: float | None = None,
    expected_lam: float | None = None,
) -> None:
    yours, wanted = (
        [(lam, error) for lam, error in zip(lams, errors) if error is not None and abs(error) < 1e300]
        for errors in (got, expected)
    )
    errors = [error for _, error in yours + wanted] or [0]
    # On a linear axis, one curve far above the other would flatten both.
    logarithmic = 0 < 100 * min(errors) < max(errors)
    height = math.log10 if logarithmic else float

    canvas.label((4, canvas.reserve(20) + 8), say("CV error"), color=INK)
    xs = _padded(math.floor(_log(lams[0])), math.ceil(_log(lams[-1])))
    ys = _padded(height(min(errors)), height(max(errors)))
    chart = Chart((56, canvas.reserve(170), WIDTH - 70, 170), xs, ys)
    chart.axes(
        canvas, decades(xs), decades(ys) if logarithmic else _even_ticks(ys), say("lam, on a log scale")
    )

    for curve, style in ((wanted, EXPECTED), (yours, YOURS)):
        canvas.plot((chart.at(_log(lam), height(error)) for lam, error in curve), style)
    canvas.key(YOURS, say("your errors"))
    if wanted:
        canvas.key(EXPECTED, say("expected errors"))
    if got_lam is not None:
        canvas.plot((chart.at(_log(got_lam), y) for y in ys), YOUR_CHOICE)
        canvas.key(YOUR_CHOICE, say("your choice: lam = %(lam)s", lam=format(got_lam, ".3g")))
    if expected_lam is not None:
        canvas.plot((chart.at(_log(expected_lam), y) for y in ys), EXPECTED_CHOICE)
        canvas.key(EXPECTED_CHOICE, say("expected choice: lam = %(lam)s", lam=format(expected_lam, ".3g")))


def _log(lam: float) -> float:
    return math.log10(max(lam, 1e-99))


def _padded(low: float, high: float) -> Range:
    """A little wider than the data, and never so narrow that the ticks' labels would be alike."""
    margin = max(0.05 * (high - low), 0.01 * abs(high), 1e-99)
    return low - margin, high + margin


def _even_ticks(span: Range) -> dict[float, str]:
    step = round_step((span[1] - span[0]) / 5)
    steps = range(math.ceil(span[0] / step), math.floor(span[1] / step) + 1)
    return {i * step: f"{i * step:.4g}" for i in steps}
