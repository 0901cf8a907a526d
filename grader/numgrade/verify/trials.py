"""Grading an exercise's reference, stub and known solutions, and comparing with what each should get."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from importlib.util import decode_source

from numgrade.checks.plan import Plan
from numgrade.course.model import Course, Exercise
from numgrade.course.paths import BUNDLED
from numgrade.course.rehearsal import checks_of, rehearse
from numgrade.course.solutions import Solution, known_solutions
from numgrade.course.stubs import render_module
from numgrade.grading.plan import make_plan
from numgrade.grading.unit import grade_work
from numgrade.grading.worker import Terms, prepared_sandbox
from numgrade.model.findings import ACCUSATIONS
from numgrade.model.grades import Grade
from numgrade.model.work import Work
from numgrade.sandbox.pool import Sandbox
from numgrade.selfcheck.bundle import SEED
from numgrade.verify.fairness import unrepeatable_checks
from numgrade.verify.pages import try_pages

# Results that show no work at all.
_CONSTANTS = ["None", "0", "1.0", "np.inf", "[]", "set()", "np.array([])", "args[0]", "0 * args[0]"]


@dataclass(frozen=True)
class Trial:
    problems: list[str]
    graded: int


def try_exercise(course: Course, exercise: Exercise, seed: int, terms: Terms, first: bool) -> Trial:
    """The `first` seed also tries what no seed changes: the stub, constants, public checks and pages."""
    sandbox, plan = prepared_sandbox(terms), make_plan(exercise, seed)
    solutions = [
        Solution(exercise.reference, decode_source(exercise.reference.read_bytes())),
        *known_solutions(exercise),
    ]
    grades = [_grade(plan, solution.source, sandbox) for solution in solutions]
    problems = [
        f"{s.file}:1: {problem} (seed {seed})"
        for s, grade in zip(solutions, grades)
        for problem in _misjudged(s, grade)
    ]
    if first:
        failed = {check.name for grade in grades for check in grade.checks if check.outcome == "failed"}
        unused = [check for check in plan.checks if check.name not in failed]
        problems += [
            str(c.mistake("is failed by no known wrong solution. Add one to solutions/wrong/."))
            for c in unused
        ]
        problems += _unearned(exercise, plan, sandbox)
        problems += _public_problems(exercise, plan, list(zip(solutions, grades)), sandbox)
        problems += unrepeatable_checks(exercise, plan, seed)
        if course.root != BUNDLED and (course.root / "templates").is_dir():
            try_pages(course, exercise, {s.name: grade for s, grade in zip(solutions, grades)})
    return Trial([" ".join(problem.split()) for problem in problems], len(grades))


def _grade(plan: Plan, source: str, sandbox: Sandbox) -> Grade:
    return grade_work(plan, Work.from_source(f"{plan.name}.py", source), sandbox)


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


def _unearned(exercise: Exercise, plan: Plan, sandbox: Sandbox) -> Iterator[str]:
    sources = {"the stub": render_module(exercise, "en")}
    for constant in _CONSTANTS:
        functions = "".join(f"def {name}(*args):\n    return {constant}\n" for name in exercise.functions)
        sources[f"returning {constant}"] = f"import numpy as np\n{functions}"
    for label, source in sources.items():
        grade = _grade(plan, source, sandbox)
        if grade.reason:
            yield f"{exercise.folder / 'hidden_checks.py'}:1: {label} cannot be graded. {grade.reason}"
            return  # The other constants would say the same.
        for check, result in zip(plan.checks, grade.checks):
            if result.outcome == "passed":
                yield str(
                    check.mistake(f"gives points for {label}. Add cases with other answers, or use needs=.")
                )


def _public_problems(
    exercise: Exercise, plan: Plan, graded: list[tuple[Solution, Grade]], sandbox: Sandbox
) -> Iterator[str]:
    file = exercise.folder / "public_checks.py"
    public = replace(plan, checks=checks_of(exercise, file.name, SEED), known={})
    rehearse(exercise, public)
    for solution, hidden in graded:
        grade = _grade(public, solution.source, sandbox)
        codes = {finding.code for finding in grade.findings}
        if grade.reason:
            yield f"{file}:1: {solution.name} cannot be checked. {grade.reason}"
        elif codes and hidden.score == hidden.max_score:
            check = next(c for c, result in zip(public.checks, grade.checks) if result.outcome == "failed")
            problem = f"fails {solution.name}, which the hidden checks pass. Correct one of them."
            yield str(check.mistake(f"{problem} {grade.findings[0].message}"))
        elif accused := codes & ACCUSATIONS - {solution.finding}:
            yield f"{file}:1: falsely accuses {solution.name} of {min(accused)}. Correct the check."
    if not _grade(public, render_module(exercise, "en"), sandbox).findings:
        yield f"{file}:1: the untouched stub passes. Add a check that calls each function."
