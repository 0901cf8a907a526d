"""Verifying exercises: what is graded, and in which order. `problems` says what each grade must be."""

import importlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

from numgrade.checks.plan import Plan
from numgrade.course.dry_run import bare_plan, checks_of
from numgrade.course.model import Course, Exercise
from numgrade.course.solutions import Solution, known_solutions
from numgrade.course.stubs import notebook_text, render_module
from numgrade.grading.planning import make_plan
from numgrade.grading.scheduler import Scheduler, Unit
from numgrade.grading.worker import WorkerSettings
from numgrade.model.errors import CourseError
from numgrade.model.grades import Grade
from numgrade.model.work import Work
from numgrade.sandbox.preloading import extras_for
from numgrade.selfcheck.bundle import SEED
from numgrade.verify import problems
from numgrade.verify.notebook_exercises import notebook_problems
from numgrade.verify.secrecy import leaked_secrets, leaked_solutions

_FEW_EXERCISES = 3
_SEEDS_AT_ONCE = 5  # Their plans are in memory together.


@dataclass(frozen=True)
class Audit:
    """What verify found in one exercise, and how many solutions it graded."""

    problems: list[str]
    graded: int = 0


def verify(
    course: Course, exercises: Sequence[Exercise], seeds: int, scheduler: Scheduler
) -> Iterator[Audit]:
    """What was found in each exercise, as soon as that is known. The course's own seed comes first."""
    if len(exercises) <= _FEW_EXERCISES:
        scheduler.warm_up()
        for _ in range(scheduler.jobs if scheduler.jobs > 1 else 0):
            scheduler.submit(_import_for, exercises[0])
        return (_audit(course, exercise, seeds, scheduler) for exercise in exercises)
    # One process could not make plans as fast as many grade by them, so each worker takes whole exercises.
    return scheduler.results(partial(_audit_alone, course, e, seeds, scheduler.settings) for e in exercises)


def _audit_alone(course: Course, exercise: Exercise, seeds: int, settings: WorkerSettings) -> Audit:
    return _audit(course, exercise, seeds, Scheduler(1, settings.confined, settings.hidden))


def _import_for(exercise: Exercise) -> None:
    """Have a worker import what it will need, while it waits for the first plan."""
    importlib.import_module("numgrade.probes")
    bare_plan(exercise)


def _audit(course: Course, exercise: Exercise, seeds: int, scheduler: Scheduler) -> Audit:
    try:
        if exercise.notebook:
            found, graded = notebook_problems(exercise, seeds, scheduler)
            problems.write_pages(course, exercise, [(exercise.reference.name, notebook_text(exercise, "en"))])
            return Audit(found + leaked_solutions(exercise), graded)
        if not exercise.names:  # It has written parts alone.
            return Audit(leaked_secrets(exercise, course.seed))
        audit = _graded(course, exercise, seeds, scheduler)
        return Audit([" ".join(problem.split()) for problem in audit.problems], audit.graded)
    except CourseError as error:
        return Audit([str(error)])


def _graded(course: Course, exercise: Exercise, count: int, scheduler: Scheduler) -> Audit:
    plan = make_plan(exercise, course.seed)
    solutions = [Solution(exercise.reference, plan.source), *known_solutions(exercise)]
    sources = [solution.source for solution in solutions]
    gradings = _Gradings(scheduler)
    on_seed = {course.seed: gradings.add(plan, sources)[0]}

    public_checks = checks_of(exercise, "public_checks.py", SEED)
    public = replace(bare_plan(exercise), checks=public_checks, explains=False)
    idle, letters = problems.idle_work(exercise, plan), problems.wrong_letters(plan)
    stub = render_module(exercise, "en")
    in_public, of_stub, *of_letters = gradings.add(public, sources, [stub], *letters.values())
    for made, seed in enumerate(range(course.seed + 1, course.seed + count), 1):
        [on_seed[seed]] = gradings.add(make_plan(exercise, seed, explains=False), sources)
        if made % _SEEDS_AT_ONCE == 0:
            gradings.finish()
    gradings.add_rare()
    [of_idle] = gradings.add(replace(plan, explains=False), list(idle.values()))  # The quickest come last.
    found_here = [
        *problems.unseeded_checks(exercise, plan, course.seed),
        *leaked_secrets(exercise, course.seed),
    ]
    gradings.finish()

    by_seed = {seed: dict(zip(solutions, grades)) for seed, grades in on_seed.items()}
    problems.write_pages(course, exercise, [(f"{exercise.name}.py", source) for source in sources])
    found = [
        *problems.misjudged_on_seeds(by_seed),
        *problems.near_misses_never_shown(by_seed[course.seed]),
        *problems.seed_dependent_scores(by_seed),
        *problems.checks_never_failed(plan, on_seed[course.seed]),
        *problems.points_for_idle_work(exercise, plan, dict(zip(idle, of_idle))),
        *problems.faulty_public_checks(exercise, public, dict(zip(solutions, in_public)), *of_stub),
        *problems.choices_given_away(exercise, dict(zip(letters, of_letters))),
        *found_here,
    ]
    return Audit(found, count * len(solutions))


class _Gradings:
    """Hands sources to the scheduler, and holds back those that need a library which the reference does not."""

    def __init__(self, scheduler: Scheduler) -> None:
        self._scheduler = scheduler
        self._rare: list[Unit] = []

    def add(self, plan: Plan, *lists: Sequence[str]) -> list[list[Grade]]:
        """For each list of sources, a list that has their grades once `finish` has returned."""
        shared, expected = self._scheduler.share(plan), extras_for([plan.source])
        results = [[Grade("missing", None, plan.max_score)] * len(sources) for sources in lists]
        usual: list[Unit] = []
        for sources, grades in zip(lists, results):
            for i, source in enumerate(sources):
                load = partial(Work.from_source, f"{plan.name}.py", source)
                unit = Unit(shared, load, partial(grades.__setitem__, i))
                (self._rare if extras_for([source]) - expected else usual).append(unit)
        self._scheduler.add(usual)
        return results

    def add_rare(self) -> None:
        """Loading scikit-learn costs a worker as much as forty gradings, so one takes all that use it."""
        if self._rare:
            self._scheduler.add_together(self._rare)
        self._rare = []

    def finish(self) -> None:
        self.add_rare()
        self._scheduler.finish()
