"""What verify looks for in the grades of known work. Each problem is one line: the file, the line and the cure."""

import tempfile
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from numgrade.checks.comparing import Tolerance, agrees
from numgrade.checks.importing import beside
from numgrade.checks.plan import Check, Plan
from numgrade.checks.program import Program
from numgrade.checks.runner import CheckRunner
from numgrade.course.dry_run import checks_of
from numgrade.course.model import Course, Exercise
from numgrade.course.paths import BUNDLED
from numgrade.course.solutions import Solution
from numgrade.course.stubs import render_module
from numgrade.grading.planning import cases_seed
from numgrade.model.findings import ACCUSATIONS
from numgrade.model.grades import Grade
from numgrade.model.limits import MIB
from numgrade.model.writing import write_whole
from numgrade.runtime.arguments import alike
from numgrade.runtime.outcome import Outcome
from numgrade.runtime.session import Session
from numgrade.runtime.state import random_state_kept, reseed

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
_SIMPLE = (type(None), int, float, np.generic, np.ndarray, list, tuple, set)  # What may equal one of those.
_ECHOES = ["args[0]", "0 * args[0]"]


def misjudged_on_seeds(by_seed: Mapping[int, Mapping[Solution, Grade]]) -> Iterator[str]:
    for seed, grades in by_seed.items():
        for solution, grade in grades.items():
            yield from (
                f"{solution.file}:1: {problem} (seed {seed})" for problem in misjudged(solution, grade)
            )


def misjudged(solution: Solution, grade: Grade) -> Iterator[str]:
    codes = {finding.code for finding in grade.findings}
    said = " ".join(f"[{finding.code}] {finding.message}" for finding in grade.findings)
    if grade.reason:
        yield f"it could not be graded. {grade.reason}"
    elif not solution.is_wrong:
        if grade.score != grade.max_score:
            yield f"right work gets {grade.score:g} of {grade.max_score:g}. Correct it or the check. {said}"
    elif grade.score == grade.max_score:
        yield "wrong work gets full marks. Add a check, or a case, that shows its mistake."
    elif solution.finding and solution.finding not in codes:
        yield f"it should get {solution.finding}. Correct FINDING or the check. It got: {said}"
    elif solution.finding and (accused := codes & ACCUSATIONS - {solution.finding}):
        yield f"it is falsely accused of {min(accused)}. Correct FINDING or the check."


def near_misses_never_shown(grades: Mapping[Solution, Grade]) -> Iterator[str]:
    cure = "Add a case, compared with the reference, that tells it from the others."
    for solution, grade in grades.items():
        named = {finding.near_miss.text for finding in grade.findings if finding.near_miss}
        if solution.near_miss and solution.near_miss not in named and not any(misjudged(solution, grade)):
            yield f"{solution.file}:1: its NEAR_MISS is never shown. {cure}"


def seed_dependent_scores(by_seed: Mapping[int, Mapping[Solution, Grade]]) -> Iterator[str]:
    seeds: dict[Path, dict[float, int]] = {}  # For each solution, the first seed that gave each score.
    for seed, grades in by_seed.items():
        for solution, grade in grades.items():
            if grade.score is not None:
                seeds.setdefault(solution.file, {}).setdefault(grade.score, seed)
    for file, by_score in seeds.items():
        if len(by_score) > 1:
            scores = ", ".join(f"{score:g} on seed {seed}" for score, seed in by_score.items())
            cure = "Make each check that notices its mistake notice it on every seed."
            yield f"{file}:1: its score depends on the seed: {scores}. {cure}"


def checks_never_failed(plan: Plan, grades: list[Grade]) -> Iterator[str]:
    failed = {check.name for grade in grades for check in grade.checks if check.outcome == "failed"}
    problem = "is failed by no known wrong solution. Add one to solutions/wrong/."
    return (str(check.mistake(problem)) for check in plan.checks if check.name not in failed)


def idle_work(exercise: Exercise, plan: Plan) -> dict[str, str]:
    """Sources that must earn nothing, each by what a message calls it."""
    constants = {f"returning {result}": _giving(result, plan) for result in (*_CONSTANTS, *_ECHOES)}
    return {"the stub": render_module(exercise, "en"), **constants}


def _giving(result: str, plan: Plan) -> str:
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
        answer = plan.reference[name]
        if not (isinstance(answer, _SIMPLE) and agrees(answer, _CONSTANTS[result], Tolerance())):
            lines.append(f"{name} = {result}")
    return "\n".join(lines)


def points_for_idle_work(exercise: Exercise, plan: Plan, grades: Mapping[str, Grade]) -> Iterator[str]:
    for label, grade in grades.items():
        if grade.reason:
            yield f"{exercise.folder / 'hidden_checks.py'}:1: {label} cannot be graded. {grade.reason}"
            return  # The other constants would say the same.
        problem = f"gives points for {label}. Add cases with other answers, or use needs=."
        yield from (
            str(c.mistake(problem)) for c, r in zip(plan.checks, grade.checks) if r.outcome == "passed"
        )


def faulty_public_checks(
    exercise: Exercise, public: Plan, grades: Mapping[Solution, Grade], stub: Grade
) -> Iterator[str]:
    file = exercise.folder / "public_checks.py"
    for solution, grade in grades.items():
        codes = {finding.code for finding in grade.findings}
        if grade.reason:
            yield f"{file}:1: {solution.name} cannot be checked. {grade.reason}"
        elif codes and not solution.finding:
            check = next(c for c, result in zip(public.checks, grade.checks) if result.outcome == "failed")
            problem = f"fails {solution.name}, which is right work. Correct one of them."
            yield str(check.mistake(f"{problem} {grade.findings[0].message}"))
        elif accused := codes & ACCUSATIONS - {solution.finding}:
            yield f"{file}:1: falsely accuses {solution.name} of {min(accused)}. Correct the check."
    if not stub.findings:
        yield f"{file}:1: the untouched stub passes. Add a check that uses each name of the stub."


def wrong_letters(plan: Plan) -> dict[str, list[str]]:
    """For each variable that is a choice, the reference with each other letter."""
    answers = {name: plan.reference[name] for name in plan.interface.variables}
    return {
        name: [f"{plan.source}\n{name} = {other!r}" for other in letters if other != answer]
        for name, answer in answers.items()
        for letters in (list("abcdef"), list("ABCDEF"))
        if isinstance(answer, str) and answer in letters
    }


def choices_given_away(exercise: Exercise, grades: Mapping[str, list[Grade]]) -> Iterator[str]:
    for name, others in grades.items():
        if all(grade.findings for grade in others):
            problem = f"only the right answer to {name} passes, so trying each letter finds it."
            yield f"{exercise.folder / 'public_checks.py'}:1: {problem} Use probes.assert_is_choice."


class _OwnRandomState(Session):
    """As in the sandbox, seeding the submission's random numbers leaves the check's alone."""

    def _ask(self, *request: Any, **options: Any) -> Outcome:
        with random_state_kept():
            return super()._ask(*request, **options)


def unseeded_checks(exercise: Exercise, plan: Plan, seed: int) -> Iterator[str]:
    """Every student must meet the same cases. Randomness that the seed does not govern shows in a second replay."""

    def calls(check: Check, state: int) -> list[tuple]:
        runner = CheckRunner(
            plan, Program(_OwnRandomState(dict(plan.reference), MIB * plan.limits.output_mib))
        )
        reseed(state)
        with beside(plan.files):
            entries = runner.run(check).entries
        return [(entry.name, entry.request.args, entry.request.kwargs) for entry in entries]

    for check, twin in zip(plan.checks, checks_of(exercise, "hidden_checks.py", cases_seed(exercise, seed))):
        if not alike(calls(check, 1), calls(twin, 2)):
            cure = "Take all randomness from @given, as with strategies.generators()."
            yield str(check.mistake(f"gives each student other inputs. {cure}"))


def write_pages(course: Course, exercise: Exercise, works: Iterable[tuple[str, str]]) -> None:
    """Grades a small class, so that a mistake in the course's own templates shows before a real one is graded.

    `works` are file names with their contents.
    """
    if course.root == BUNDLED or not (course.root / "templates").is_dir():
        return
    from numgrade.grading.job import Job  # Most courses have no templates, and never need these.
    from numgrade.workflow.grade import grade_class

    with tempfile.TemporaryDirectory() as folder:
        for student, (name, content) in enumerate(works):
            write_whole(Path(folder, "class", f"student{student}", name), content.encode())
        grade_class(
            Job(course, Path(folder, "class"), Path(folder, "out"), names=[exercise.name], confined=False)
        )
