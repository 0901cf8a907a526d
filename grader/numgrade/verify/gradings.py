"""Grading an exercise's reference, stub and known solutions, and comparing with what each should get."""

import random
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from numgrade.checks.comparing import Tolerance, difference
from numgrade.checks.importing import beside
from numgrade.checks.judge import examine
from numgrade.checks.plan import Check, Plan
from numgrade.checks.program import Program
from numgrade.course.model import Course, Exercise
from numgrade.course.paths import BUNDLED
from numgrade.course.rehearsal import bare_plan, checks_of, rehearse
from numgrade.course.solutions import Solution, known_solutions
from numgrade.course.stubs import render_module
from numgrade.grading.plan import cases_seed, make_plan
from numgrade.grading.worker import Terms, grade_unit, warm_up
from numgrade.model.findings import ACCUSATIONS
from numgrade.model.grades import Grade, Result
from numgrade.model.limits import MIB
from numgrade.model.messages import Message
from numgrade.model.work import Work
from numgrade.runtime.arguments import alike
from numgrade.runtime.outcome import Outcome
from numgrade.runtime.session import Session
from numgrade.runtime.state import reseed
from numgrade.selfcheck.bundle import SEED

# Results that show no work at all: as Python, and as a variable would hold them.
_CONSTANTS: dict[str, object] = {
    "None": None,
    "0": 0,
    "1.0": 1.0,
    "np.inf": np.inf,
    "[]": [],
    "set()": set(),
    "np.array([])": [],
}
_ECHOES = ["args[0]", "0 * args[0]"]


@dataclass(frozen=True)
class Audit:
    """What one task found."""

    problems: list[str]
    seed: int | None = None
    scores: dict[Path, float | None] = field(default_factory=dict)  # Of the known solutions, on that seed.


def hidden_checks(course: Course, exercise: Exercise, seed: int, terms: Terms) -> Audit:
    """The course's own seed also tries what no seed changes: the stub, constants and the pages."""
    warm_up(terms)
    plan, first = make_plan(exercise, seed), seed == course.seed
    scoring = replace(plan, explains=False)
    grades = {
        solution: grade_source(plan if first or solution.near_miss else scoring, solution.source, terms)
        for solution in _solutions(exercise, plan)
    }
    problems = [
        f"{s.file}:1: {problem} (seed {seed})" for s, g in grades.items() for problem in _misjudged(s, g)
    ]
    if first:
        failed = {
            check.name for grade in grades.values() for check in grade.checks if check.outcome == "failed"
        }
        idle = "is failed by no known wrong solution. Add one to solutions/wrong/."
        problems += [str(check.mistake(idle)) for check in plan.checks if check.name not in failed]
        problems += _unearned(exercise, scoring, terms)
        problems += _unrepeatable(exercise, plan, seed)
        if course.root != BUNDLED and (course.root / "templates").is_dir():
            _write_pages(course, exercise, grades)
    return Audit(problems, seed, {solution.file: grade.score for solution, grade in grades.items()})


def public_checks(exercise: Exercise, terms: Terms) -> Audit:
    warm_up(terms)
    file, problems = exercise.folder / "public_checks.py", []
    plan = replace(bare_plan(exercise), checks=checks_of(exercise, file.name, SEED), explains=False)
    rehearse(exercise, plan)
    for solution in _solutions(exercise, plan):
        grade = grade_source(plan, solution.source, terms)
        codes = {finding.code for finding in grade.findings}
        if grade.reason:
            problems.append(f"{file}:1: {solution.name} cannot be checked. {grade.reason}")
        elif codes and not solution.finding:
            check = next(c for c, result in zip(plan.checks, grade.checks) if result.outcome == "failed")
            problem = f"fails {solution.name}, which is right work. Correct one of them."
            problems.append(str(check.mistake(f"{problem} {grade.findings[0].message}")))
        elif accused := codes & ACCUSATIONS - {solution.finding}:
            problems.append(
                f"{file}:1: falsely accuses {solution.name} of {min(accused)}. Correct the check."
            )
    if not grade_source(plan, render_module(exercise, "en"), terms).findings:
        problems.append(f"{file}:1: the untouched stub passes. Add a check that uses each name of the stub.")
    told = "only the right answer to {} passes, so trying each letter finds it. Use probes.assert_is_choice."
    return Audit(problems + [f"{file}:1: {told.format(name)}" for name in _choices_told(plan, terms)])


def grade_source(plan: Plan, source: str, terms: Terms) -> Grade:
    return grade_unit(terms, plan, Work.from_source(f"{plan.name}.py", source))


def _solutions(exercise: Exercise, plan: Plan) -> list[Solution]:
    return [Solution(exercise.reference, plan.source), *known_solutions(exercise)]


def _misjudged(solution: Solution, grade: Grade) -> Iterator[str]:
    codes = {finding.code for finding in grade.findings}
    said = " ".join(f"[{finding.code}] {finding.message}" for finding in grade.findings)
    named = {finding.near_miss.text for finding in grade.findings if finding.near_miss}
    if grade.reason:
        yield f"it could not be graded. {grade.reason}"
    elif not solution.finding:
        if grade.score != grade.max_score:
            yield f"right work gets {grade.score:g} of {grade.max_score:g}. Correct it or the check. {said}"
    elif grade.score == grade.max_score:
        yield "wrong work gets full marks. Add a check, or a case, that shows its mistake."
    elif solution.finding not in codes:
        yield f"it should get {solution.finding}. Correct FINDING or the check. It got: {said}"
    elif accused := codes & ACCUSATIONS - {solution.finding}:
        yield f"it is falsely accused of {min(accused)}. Correct FINDING or the check."
    elif solution.near_miss and solution.near_miss not in named:
        yield "its NEAR_MISS is never shown. Add a case, compared with the reference, that tells it from the others."


def _unearned(exercise: Exercise, plan: Plan, terms: Terms) -> Iterator[str]:
    sources = {"the stub": render_module(exercise, "en")}
    sources |= {f"returning {result}": _idle_work(plan, result) for result in (*_CONSTANTS, *_ECHOES)}
    for label, source in sources.items():
        grade = grade_source(plan, source, terms)
        if grade.reason:
            yield f"{exercise.folder / 'hidden_checks.py'}:1: {label} cannot be graded. {grade.reason}"
            return  # The other constants would say the same.
        problem = f"gives points for {label}. Add cases with other answers, or use needs=."
        yield from (
            str(c.mistake(problem)) for c, r in zip(plan.checks, grade.checks) if r.outcome == "passed"
        )


def _idle_work(plan: Plan, result: str) -> str:
    """Every function, method, attribute and variable gives `result`, but for a variable whose answer that is."""
    lines = ["import numpy as np"]
    lines += [f"def {name}(*args, **kwargs): return {result}" for name in plan.interface.functions]
    for name, methods in plan.interface.classes.items():
        results = dict.fromkeys(methods, result) | {"__init__": "None", "fit": "self"}
        lines += [
            f"class {name}:",
            *(f"  def {m}(self, *args, **kwargs): return {r}" for m, r in results.items()),
        ]
        if result in _CONSTANTS:
            lines += ["  def __getattr__(self, name):", "    if name[0] == '_': raise AttributeError(name)"]
            lines += [f"    return {result}"]
    for name in plan.interface.variables if result in _CONSTANTS else ():
        if difference(plan.reference[name], _CONSTANTS[result], Message(name), Tolerance()):
            lines.append(f"{name} = {result}")
    return "\n".join(lines)


class _OwnChance(Session):
    """As in the sandbox, seeding the submission's random numbers leaves the check's alone."""

    def _ask(self, *request: Any, **options: Any) -> Outcome:
        numpys, pythons = np.random.get_state(), random.getstate()
        try:
            return super()._ask(*request, **options)
        finally:
            np.random.set_state(numpys)
            random.setstate(pythons)


def _unrepeatable(exercise: Exercise, plan: Plan, seed: int) -> Iterator[str]:
    """Every student must meet the same cases. Chance that the seed does not govern shows in a second replay."""

    def calls(check: Check, chance: int) -> list[tuple]:
        _, run = examine(plan, Program(_OwnChance(dict(plan.reference), MIB * plan.limits.output_mib)))
        reseed(chance)
        with beside(plan.files):
            return [(entry.name, entry.request.args, entry.request.kwargs) for entry in run(check).entries]

    for check, twin in zip(plan.checks, checks_of(exercise, "hidden_checks.py", cases_seed(exercise, seed))):
        if not alike(calls(check, 1), calls(twin, 2)):
            cure = "Take all randomness from @given, as with strategies.generators()."
            yield str(check.mistake(f"gives each student other inputs. {cure}"))


def _choices_told(plan: Plan, terms: Terms) -> Iterator[str]:
    for name in plan.interface.variables:
        answer = plan.reference[name]
        if isinstance(answer, str) and len(answer) == 1 and answer.lower() in "abcdef":
            others = (c.upper() if answer.isupper() else c for c in "abcdef" if c != answer.lower())
            if all(grade_source(plan, f"{plan.source}\n{name} = {c!r}", terms).findings for c in others):
                yield name


def _write_pages(course: Course, exercise: Exercise, grades: dict[Solution, Grade]) -> None:
    """So that a mistake in the course's own templates shows before a class is graded."""
    from numgrade.marks.publishing import (
        publish_results,  # Most courses have no templates, and never need it.
    )

    described = exercise.name, Message(exercise.title), exercise.order
    results = [Result(solution.name, *described, grade, course.seed) for solution, grade in grades.items()]
    with tempfile.TemporaryDirectory() as folder:
        publish_results(Path(folder), results, course, course.language)
