"""A grade as the outputs of our test cell, which nbgrader both scores and shows as feedback."""

from collections.abc import Iterator

from jinja2 import Environment
from nbformat import NotebookNode
from nbformat.v4 import new_output

from numgrade.course.templates import render
from numgrade.model.findings import Picture
from numgrade.model.grades import CheckResult, Grade
from numgrade.model.messages import Catalog, say
from numgrade.render import pictures
from numgrade.render.plain_text import describe, describe_note

_SIGNS = {"passed": "✓", "failed": "✕", "withheld": "–", "unjudged": "?"}
# The reason stays out of the feedback, as it may quote a hidden check.
_WITHOUT_CHECKS = {
    "needs-attention": say(
        "This work could not be graded automatically, so it has no score yet. "
        "Your instructor has the details and will look at it."
    ),
    "missing": say("No work on this exercise was found. If you handed some in, tell your instructor."),
}
_WITHHELD = say(
    "Some checks build on others: how you compute an answer can be judged only once the rest is right. "
    "Mend the causes below, and these checks can earn their points too."
)


def cell_outputs(grade: Grade, points: float, catalog: Catalog, templates: Environment) -> list[NotebookNode]:
    """`points` is what the cell is worth, which the instructor may have changed."""
    scale = points / (grade.max_score or 1)  # An exercise may have written parts alone.

    def shown(part: str | Picture) -> dict[str, str]:
        if isinstance(part, Picture):
            return {"image/svg+xml": pictures.svg(part, catalog)}
        return {"text/plain": part, "text/html": render(templates, "nbgrader/text.html.j2", text=part)}

    outputs = [new_output("display_data", shown(part)) for part in _explanation(grade, scale, catalog)]
    if grade.score is not None:
        # nbgrader gives full marks for anything but a plain float from 0 up, and fails above the maximum.
        score = points if grade.score >= grade.max_score else min(points, round(grade.score * scale, 6))
        outputs.append(new_output("execute_result", {"text/plain": repr(float(max(0, score)))}))
    return outputs


def _explanation(grade: Grade, scale: float, catalog: Catalog) -> Iterator[str | Picture]:
    if grade.status != "graded":
        yield _WITHOUT_CHECKS[grade.status].render(catalog)
        return
    yield "\n".join(_check_line(check, scale, catalog) for check in grade.checks)
    if any(check.outcome == "withheld" for check in grade.checks):
        yield _WITHHELD.render(catalog)
    for finding in grade.findings:
        yield describe(finding, catalog)
        if finding.picture:
            yield finding.picture
    yield from (describe_note(note, catalog) for note in grade.notes)


def _check_line(check: CheckResult, scale: float, catalog: Catalog) -> str:
    worth = round(check.points * scale, 2)
    earned = round(check.score * scale, 2)
    remark = (
        f" ({say('Builds on a check that failed').render(catalog)})" if check.outcome == "withheld" else ""
    )
    return f"{_SIGNS[check.outcome]} {f'{earned:g} / {worth:g}':>9}  {check.title.render(catalog)}{remark}"
