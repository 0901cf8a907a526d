"""Choosing the example that feedback shows. It comes from a second draw, so the cases that earn points stay secret."""

from dataclasses import replace

from numgrade.checks.causes import cause_of, clearest_first
from numgrade.checks.plan import Check
from numgrade.checks.runner import CheckRun, CheckRunner
from numgrade.model.errors import CourseError
from numgrade.model.findings import Finding
from numgrade.model.messages import say


def with_safe_examples(runs: list[CheckRun], runner: CheckRunner) -> list[CheckRun]:
    """`runs` with one finding for each cause, whose example is from a second draw or else left out."""
    groups: dict[tuple, list[tuple[Finding, Check]]] = {}
    for run in runs:
        if run.finding and run.finding.example:
            groups.setdefault(cause_of(run.finding), []).append((run.finding, run.check))
    shown: dict[str, Finding] = {}
    for group in groups.values():
        earliest = group[0][0]
        group.sort(key=lambda pair: clearest_first(pair[0], earliest))
        again = (_on_second_draw(*pair, runner) for pair in group)
        finding = next(filter(None, again), None) or _without_example(group[0][0])
        shown |= {check.name: finding for _, check in group}
    return [replace(run, finding=shown[run.check.name]) if run.check.name in shown else run for run in runs]


def _on_second_draw(finding: Finding, check: Check, runner: CheckRunner) -> Finding | None:
    """The same finding on the check's second draw of cases, or None if it does not come again."""
    if not check.shown:
        return finding
    if finding.code == "limit":  # Waiting for it once more would cost as much again.
        return _without_example(finding)
    try:
        again = runner.run(replace(check, cases=check.shown)).finding
    except CourseError:  # The reference has not been tried on these, and the points do not rest on them.
        return None
    if not again or (again.code, again.function) != (finding.code, finding.function):
        return None
    said = {detail.text for detail in again.details}
    details = (*again.details, *(detail for detail in finding.details if detail.text not in said))
    located = again if again.place else finding
    return replace(
        again, near_miss=finding.near_miss, place=located.place, also=located.also, details=details
    )


def _without_example(finding: Finding) -> Finding:
    quotes_values = finding.code in ("wrong-result", "error")
    message = say("%(name)s fails on a case that is kept for marking.", name=finding.function)
    return replace(
        finding, message=message if quotes_values else finding.message, example=None, picture=None, printed=""
    )
