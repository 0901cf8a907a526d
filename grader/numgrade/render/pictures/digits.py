"""Lost digits: the student's error against κ, beside the κ·ε and κ²·ε lines."""

import math

from numgrade.model.messages import say
from numgrade.render.pictures.axes import Chart, decades
from numgrade.render.pictures.svg_canvas import BLUE, GREY, INK, ORANGE, WIDTH, Canvas, Style

LOG_EPS = math.log10(2.0**-52)
LOG_ERRORS = (-17, 1)  # Below lies an exact result, and above not one digit is right.

YOURS = Style(ORANGE, marker="dot")
OFF_CHART = Style(ORANGE, marker="triangle", size=8)
STABLE = Style(BLUE, line=2)
SQUARED = Style(GREY, line=1.5, dashes="5 3")


def draw(canvas: Canvas, kappa: list[float], error: list[float | None]) -> None:
    problems = [(math.log10(k), _log(e)) for k, e in zip(kappa, error)]
    widest = max([2, *(x for x, _ in problems)]) + 0.6
    titles = canvas.reserve(20) + 8
    canvas.label((4, titles), say("relative error"), color=INK)
    canvas.label((WIDTH - 4, titles), say("correct digits"), "end", INK)
    chart = Chart((46, canvas.reserve(180), WIDTH - 76, 180), (0, widest), LOG_ERRORS)
    chart.axes(canvas, decades(chart.xs), decades(chart.ys), say("condition number κ"))
    for power in decades(chart.ys):
        canvas.label((WIDTH - 8, chart.at(0, power)[1]), str(-power), "end")

    for exponent, style in ((1, STABLE), (2, SQUARED)):
        end = min(widest, (LOG_ERRORS[1] - LOG_EPS) / exponent)
        canvas.plot([chart.at(0, LOG_EPS), chart.at(end, LOG_EPS + exponent * end)], style)
    canvas.plot((chart.at(x, y) for x, y in problems if y <= LOG_ERRORS[1]), YOURS)
    canvas.key(YOURS, say("your code"))
    if beyond := [chart.at(x, y) for x, y in problems if y > LOG_ERRORS[1]]:
        canvas.plot(beyond, OFF_CHART)
        canvas.key(OFF_CHART, say("your code: off the chart, or not a number"))
    canvas.key(STABLE, say("κ·ε: about what a stable method loses"))
    canvas.key(SQUARED, say("κ²·ε: twice as many digits lost"))


def _log(error: float | None) -> float:
    return math.inf if error is None else math.log10(max(error, 1e-99))
