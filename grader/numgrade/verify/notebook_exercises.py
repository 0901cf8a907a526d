"""What verify looks for in an exercise that is a notebook. It needs no solution but the notebook's own."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from numgrade.checks.plan import Plan
from numgrade.course.model import Exercise
from numgrade.course.notebook.structure import Role
from numgrade.course.solutions import known_solutions
from numgrade.grading.job import Progress
from numgrade.grading.notebook_plan import failed_tests, place_of, try_solution, work_of
from numgrade.grading.scheduler import Scheduler, Unit
from numgrade.model.grades import Grade
from numgrade.verify.problems import misjudged


def notebook_problems(exercise: Exercise, runs: int, scheduler: Scheduler) -> tuple[list[str], int]:
    """The problems, and the number of gradings. The solution runs `runs` times, since a test may rest on luck."""
    assert exercise.notebook
    plan, found = try_solution(exercise, scheduler.sandbox)
    solutions = known_solutions(exercise)
    stubs = {cell.name: cell.released for cell in exercise.notebook.cells if cell.role is Role.ANSWER}
    works = [stubs, *(dict(solution.answers) for solution in solutions), *[{}] * (0 if found else runs - 1)]
    release, *others = grade_answers(exercise, replace(plan, reveals=True), works, scheduler)
    for again in others[len(solutions) :]:
        found += failed_tests(exercise, again, "on another run, the solution")
    found += _unearned(exercise, release)
    found += (
        f"{solution.file}:1: {problem}"
        for solution, grade in zip(solutions, others)
        for problem in misjudged(solution, grade)
    )
    return list(dict.fromkeys(found)), 1 + len(works)


def grade_answers(
    exercise: Exercise,
    plan: Plan,
    works: Sequence[dict[str, str]],
    scheduler: Scheduler,
    progress: Progress = lambda done, total: None,
) -> list[Grade]:
    """The grades of the solution with some answer cells replaced. Each work has their code, by their names."""
    shared = scheduler.share(plan)
    grades: dict[int, Grade] = {}
    scheduler.add(
        Unit(shared, partial(work_of, exercise, answers), partial(grades.__setitem__, i))
        for i, answers in enumerate(works)
    )
    scheduler.finish(progress)
    return [grades[i] for i in range(len(works))]


def _unearned(exercise: Exercise, release: Grade) -> Iterator[str]:
    for check in release.checks:
        if check.score:
            problem = f"{check.name} gives {check.score:g} of its points to a notebook with no answer in it."
            yield f"{place_of(exercise, check.name)}: {problem} Test the answer's value, or give it no points."
