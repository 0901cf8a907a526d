"""The plan of an exercise that is a notebook, with time limits from what its own solution needs."""

import math
import time
from collections.abc import Iterator, Mapping
from contextlib import nullcontext
from dataclasses import replace

from numgrade.checks.plan import Check, Plan
from numgrade.course.model import Exercise
from numgrade.course.notebook.structure import Role, ScoredTests, SourceNotebook
from numgrade.grading.unit import grade_work
from numgrade.model.findings import Finding
from numgrade.model.grades import Grade
from numgrade.model.limits import Limits
from numgrade.model.work import Cell, Interface, Work
from numgrade.sandbox.pool import Sandbox
from numgrade.source.magics import cell_to_python, written_modules

_MARGIN = 10  # One statement of a student's may take so many times what the whole solution takes.
_LONGEST_SOLUTION = 600  # Seconds, for one statement.


def notebook_plan(exercise: Exercise, seconds: float = 0) -> Plan:
    """`seconds` is what the solution takes. The exercise's own limits are the least that work gets."""
    notebook = exercise.notebook
    assert notebook
    return Plan(
        exercise.name,
        Interface({}),
        exercise.hints,
        _limits(exercise.limits, _MARGIN * seconds, notebook),
        tuple(map(_check, notebook.checks)),
        {},
        files=exercise.files,
        solution=work_of(exercise, {}),
        before_each_cell=notebook.before_each_cell,
    )


def try_solution(exercise: Exercise, sandbox: Sandbox | None) -> tuple[Plan, list[str]]:
    """The plan, and a line for each test that the solution does not pass."""
    trial = replace(notebook_plan(exercise, _LONGEST_SOLUTION / _MARGIN), reveals=True)
    with nullcontext(sandbox) if sandbox else Sandbox(confined=False) as opened:
        start = time.monotonic()
        grade = grade_work(trial, work_of(exercise, {}), opened)
        seconds = time.monotonic() - start
    return notebook_plan(exercise, seconds), list(failed_tests(exercise, grade, "the solution"))


def work_of(exercise: Exercise, answers: Mapping[str, str]) -> Work:
    """The source notebook as work: with these answers, by the names of their cells, and else with its solutions."""
    assert exercise.notebook
    cells: list[Cell] = []
    positions: dict[str, int] = {}
    for cell in exercise.notebook.cells:
        if cell.role is Role.TEST:
            positions |= {check.name: len(cells) for check in cell.checks}
        elif cell.is_code and not cell.saved.is_skipped:
            text = cell.text_with(answers)
            cells.append(Cell(text, cell_to_python(text), cell.saved.number))
    modules = written_modules(cell.text for cell in cells)
    return Work(exercise.reference.name, tuple(cells), modules, positions=positions)


def failed_tests(exercise: Exercise, grade: Grade, work: str) -> Iterator[str]:
    """A line for each test on which right work loses points. `work` is what to call that."""
    if grade.reason and not grade.doubt:
        yield f"{exercise.reference}: {work} could not be graded. {grade.reason}"
    # An early error, such as a failed import, is often the cause of all that follows.
    first = "".join(f"The first error: {note.place.label}. {note.message}" for note in grade.notes[:1])
    for check in grade.checks:
        if check.score < check.points - 1e-9:
            said = [*(_in_a_line(grade.findings[i]) for i in check.findings), str(check.reason or ""), first]
            problem = f"{work} fails {check.name}. Correct one of the two. {' '.join(said)}"
            yield f"{place_of(exercise, check.name)}: {' '.join(problem.split())}"


def _in_a_line(finding: Finding) -> str:
    parts = [
        f"{finding.place.label}: {finding.message}" if finding.place else finding.message,
        *finding.details,
    ]
    if example := finding.example:
        parts.append(f"{example.call} gives {example.got}, not {example.expected or 'nothing, as saved'}")
    return "; ".join(str(part).rstrip(".") for part in parts) + "."


def place_of(exercise: Exercise, check: str) -> str:
    assert exercise.notebook
    cell = next(cell for cell in exercise.notebook.cells for one in cell.checks if one.name == check)
    return f"{exercise.reference}, cell {cell.saved.number}"


def _check(scored: ScoredTests) -> Check:
    tests = (
        replace(test, cell=Cell(test.cell.text, cell_to_python(test.cell.text)))
        if test.kind == "cell"
        else test
        for test in scored.tests
    )
    return Check(scored.name, scored.title, points=scored.points, tests=tuple(tests))


def _limits(least: Limits, seconds: float, notebook: SourceNotebook) -> Limits:
    """Limits that allow `seconds` a statement. They are multiples of `least`, so they seldom change between runs."""
    each = least.answer_seconds * max(1, math.ceil(seconds / least.answer_seconds))
    return replace(
        least,
        cpu_seconds=max(least.cpu_seconds, each),
        answer_seconds=each,
        # An endless answer must leave the other questions their time.
        total_cpu_seconds=max(
            least.total_cpu_seconds, each * (len(notebook.answers) + len(notebook.checks) + 1)
        ),
        wall_seconds=max(least.wall_seconds, 4 * each),
    )
