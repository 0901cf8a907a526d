"""A grade as the outputs of our test cell, which nbgrader both scores and shows as feedback."""

from nbformat import NotebookNode
from nbformat.v4 import new_output

from numgrade import pictures
from numgrade.messages import Catalog, say
from numgrade.results.model import CheckResult, Grade
from numgrade.wording import describe, describe_note

_SIGNS = {"passed": "✓", "failed": "✕", "withheld": "–"}
# The reason stays out of the feedback, as it may quote a hidden check.
_WITHOUT_CHECKS = {
    "needs-attention": say(
        "This work could not be graded automatically, so it has no score yet. "
        "Your instructor has the details and will look at it."
    ),
    "missing": say("No work on this exercise was found. If you handed some in, tell your instructor."),
}
_WITHHELD = say(
    "A withheld check found no fault, but its points count only together with a check that did not pass. "
    "Fix the causes below first."
)


def cell_outputs(grade: Grade, points: float, catalog: Catalog) -> list[NotebookNode]:
    """`points` is what the cell is worth, which the instructor may have changed."""
    scale = points / grade.max_score
    if grade.status == "graded":
        outputs = _explanation(grade, scale, catalog)
    else:
        outputs = [_text(_WITHOUT_CHECKS[grade.status].render(catalog))]
    if grade.score is not None:
        # nbgrader gives full marks for anything but a plain float from 0 up, and fails above the maximum.
        score = (
            points if grade.score >= grade.max_score else min(points, max(0, round(grade.score * scale, 6)))
        )
        outputs.append(new_output("execute_result", {"text/plain": repr(float(score))}))
    return outputs


def _explanation(grade: Grade, scale: float, catalog: Catalog) -> list[NotebookNode]:
    lines = [_check_line(check, scale, catalog) for check in grade.checks]
    if any(check.outcome == "withheld" for check in grade.checks):
        lines += ["", _WITHHELD.render(catalog)]
    outputs = [_text("\n".join(lines))]
    for finding in grade.findings:
        outputs.append(_text("\n" + describe(finding, catalog)))
        if finding.picture:
            outputs.append(
                new_output("display_data", {"image/svg+xml": pictures.svg(finding.picture, catalog)})
            )
    return outputs + [_text("\n" + describe_note(note, catalog)) for note in grade.notes]


def _check_line(check: CheckResult, scale: float, catalog: Catalog) -> str:
    worth = round(check.points * scale, 2)
    earned = worth if check.outcome == "passed" else 0
    remark = f" ({say('Withheld').render(catalog)})" if check.outcome == "withheld" else ""
    return f"{_SIGNS[check.outcome]} {f'{earned:g} / {worth:g}':>9}  {check.title.render(catalog)}{remark}"


def _text(text: str) -> NotebookNode:
    return new_output("stream", name="stdout", text=text + "\n")  # Anything on stderr would mean 0 points.
