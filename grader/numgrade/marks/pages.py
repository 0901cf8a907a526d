"""What the student's page and the class report share: their templates and their way with points."""

import textwrap
from collections.abc import Iterable
from functools import cache

import jinja2

from numgrade.course.model import Course
from numgrade.course.templates import environment
from numgrade.model.messages import printable
from numgrade.probes import pictures


@cache
def page_environment(course: Course, lang: str) -> jinja2.Environment:
    """Kept, since compiling a template takes far longer than rendering it."""
    catalog = course.catalog(lang)
    env = environment(course.root, catalog)
    env.globals.update(lang=lang)
    env.filters.update(points=points, printable=printable, dedent=textwrap.dedent)
    env.filters.update(svg=lambda picture: pictures.svg(picture, catalog))
    return env


def points(score: float) -> str:
    """Without the noise that adding floats leaves."""
    return f"{round(score, 6):.12g}"


def total(scores: Iterable[float | None]) -> float | None:
    """None while any work needs attention: a partial sum would pass for a grade."""
    scores = list(scores)
    return None if None in scores else round(sum(filter(None, scores)), 6)
