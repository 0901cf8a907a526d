"""Making an exercise's plan, and finding every mistake of its author's that shows without a student."""

import io
from collections.abc import Callable, Iterable
from dataclasses import replace

import cloudpickle

from numgrade.checks.course_errors import mistake_in
from numgrade.checks.judge import standings
from numgrade.checks.plan import Check, Plan
from numgrade.checks.runner import CheckRun
from numgrade.course.dry_run import bare_plan, checks_of, dry_run
from numgrade.course.model import Exercise
from numgrade.grading.notebook_plan import try_solution
from numgrade.model.errors import CourseError
from numgrade.sandbox.pool import Sandbox


def make_plan(exercise: Exercise, seed: int, explains: bool = True, sandbox: Sandbox | None = None) -> Plan:
    """Raises CourseError for a mistake in the course. A notebook's solution is tried in `sandbox`, or in a new one."""
    if exercise.notebook:
        plan, problems = try_solution(exercise, sandbox)
        if problems:
            raise CourseError(problems[0])
        return replace(plan, explains=explains)
    checks = checks_of(exercise, "hidden_checks.py", cases_seed(exercise, seed), twice=explains)
    _require_marks(checks)
    plan = replace(bare_plan(exercise), checks=checks, explains=explains)
    _require_portable(plan)
    _require_earnable(dry_run(exercise, plan))
    return plan


def cases_seed(exercise: Exercise, seed: int) -> str:
    return f"{seed} {exercise.name}"


def _require_marks(checks: Iterable[Check]) -> None:
    earlier: set[str] = set()
    for check in checks:
        if not check.points:
            raise check.mistake("has no points. Put @points(...) above it.")
        if not check.title:
            raise check.mistake("has no title. Give it a docstring.")
        if unknown := set(check.needs) - earlier:
            raise check.mistake(
                f"needs {min(unknown)}, which is not a check above it in this file. Move it there."
            )
        earlier.add(check.name)


def _require_portable(plan: Plan) -> None:
    parts: list[tuple[Callable, object]] = [(plan.reference[name], ()) for name in plan.interface.functions]
    pickler = cloudpickle.Pickler(io.BytesIO())  # One for all, so that shared helpers are tried once.
    for function, cases in parts + [(check.function, check.cases[:1]) for check in plan.checks]:
        try:
            pickler.dump((function, cases))
        except Exception as error:
            cure = "Let its fixtures and globals be data or functions."
            raise mistake_in(function, f"cannot be sent to a worker ({error}). {cure}") from None


def _require_earnable(runs: list[CheckRun]) -> None:
    for run, standing in zip(runs, standings(runs)):
        if not run.called:
            raise run.check.mistake("calls no function of the submission. Call one, or remove the check.")
        if standing != "passed":
            cure = "Add a check of the values that it returns."
            raise run.check.mistake(f"can never earn points: no check shows that the function works. {cure}")
