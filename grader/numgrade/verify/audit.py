"""Verifying exercises: what is graded, and in which order. `problems` says what each grade must be."""

import importlib
from collections.abc import Iterator, Mapping, Sequence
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
    """What a worker will need, while it waits for the first plan."""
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
    gradings.add(plan, {f"seed {course.seed}": sources})

    public = _unexplained(replace(bare_plan(exercise), checks=checks_of(exercise, "public_checks.py", SEED)))
    idle, letters = problems.idle_work(exercise, plan), problems.wrong_letters(plan)
    chosen = {f"letters {name}": others for name, others in letters.items()}
    gradings.add(public, {"public": sources, "stub": [render_module(exercise, "en")], **chosen})
    seeds = range(course.seed, course.seed + count)
    for made, seed in enumerate(seeds[1:], 1):
        gradings.add(make_plan(exercise, seed, explains=False), {f"seed {seed}": sources})
        if made % _SEEDS_AT_ONCE == 0:
            gradings.finish()
    gradings.add_rare()
    gradings.add(_unexplained(plan), {"idle": list(idle.values())})  # The quickest come last.
    found_here = [*problems.unrepeatable(exercise, plan, course.seed), *leaked_secrets(exercise, course.seed)]
    grades = gradings.finish()

    by_seed: dict[int, dict[Solution, Grade]] = {s: dict(zip(solutions, grades[f"seed {s}"])) for s in seeds}
    problems.write_pages(course, exercise, [(f"{exercise.name}.py", source) for source in sources])
    found = [
        *problems.misjudged_on_seeds(by_seed),
        *problems.unnamed(by_seed[course.seed]),
        *problems.unsteady(by_seed),
        *problems.never_failed(plan, grades[f"seed {course.seed}"]),
        *problems.unearned(exercise, plan, dict(zip(idle, grades["idle"]))),
        *problems.unsound_public(exercise, public, dict(zip(solutions, grades["public"])), *grades["stub"]),
        *problems.letters_told(exercise, {name: grades[f"letters {name}"] for name in letters}),
        *found_here,
    ]
    return Audit(found, count * len(solutions))


class _Gradings:
    """Lists of sources, each with a name, and their grades."""

    def __init__(self, scheduler: Scheduler) -> None:
        self._scheduler = scheduler
        self._grades: dict[str, dict[int, Grade]] = {}
        self._rare: list[Unit] = []

    def add(self, plan: Plan, lists: Mapping[str, Sequence[str]]) -> None:
        shared, expected = self._scheduler.share(plan), extras_for([plan.source])
        usual: list[Unit] = []
        for name, sources in lists.items():
            grades = self._grades[name] = {}
            for i, source in enumerate(sources):
                load = partial(Work.from_source, f"{plan.name}.py", source)
                unit = Unit(shared, load, partial(grades.__setitem__, i))
                (self._rare if extras_for([source]) - expected else usual).append(unit)
        self._scheduler.add(usual)

    def add_rare(self) -> None:
        """Loading scikit-learn costs a worker as much as forty gradings, so one takes all that use it."""
        if self._rare:
            self._scheduler.add_together(self._rare)
        self._rare = []

    def finish(self) -> dict[str, list[Grade]]:
        self.add_rare()
        self._scheduler.finish()
        return {name: [grades[i] for i in sorted(grades)] for name, grades in self._grades.items()}


def _unexplained(plan: Plan) -> Plan:
    """Scores and causes stay the same, without the search for lines, examples and near misses."""
    return replace(plan, explains=False)
