"""Which small changes to the reference still get full marks?"""

from collections.abc import Callable, Iterator
from concurrent.futures import Future
from dataclasses import dataclass, replace
from functools import lru_cache
from importlib.util import decode_source

from numgrade.checks.model import Check
from numgrade.checks.plan import Plan
from numgrade.course.model import Course, Exercise
from numgrade.grading.local import LocalWorkers
from numgrade.grading.plan import make_plan
from numgrade.grading.unit import grade_work
from numgrade.grading.worker import Terms, prepared_sandbox
from numgrade.model.errors import CourseError
from numgrade.model.findings import Example
from numgrade.model.grades import Grade
from numgrade.model.work import Work
from numgrade.verify.equivalence import differences
from numgrade.verify.mutations import Mutant, mutants_of

_POOL_SEEDS = 10
_PATIENCE = 0.1  # The share of the time limit after which a mutant counts as looping.


@dataclass(frozen=True)
class Survivor:
    mutant: Mutant
    evidence: Example | str  # A call that tells it from the reference, or why it could not be graded.


@dataclass(frozen=True)
class Census:
    caught: int
    alike: int  # Not caught, but no call is known on which they differ from the reference.
    survivors: list[Survivor]


def try_mutants(
    course: Course,
    exercise: Exercise,
    workers: LocalWorkers,
    terms: Terms,
    progress: Callable[[int, int], None],
) -> Census:
    source = decode_source(exercise.reference.read_bytes())
    mutants = mutants_of(source)

    def gathered(futures: list[Future], done: int) -> Iterator:
        for count, future in enumerate(futures, done + 1):
            yield future.result()
            progress(count, 1 + len(mutants) + _POOL_SEEDS)

    sources = [source, *(mutant.source for mutant in mutants)]
    own, *grades = gathered([workers.submit(_grade, course, exercise.name, s, terms) for s in sources], 0)
    if own.score != own.max_score:
        cure = "Mend what numgrade verify reports without --mutants."
        raise CourseError.at(exercise.reference, 1, f"the reference itself does not get full marks. {cure}")

    passing = [mutant for mutant, grade in zip(mutants, grades) if grade.score == grade.max_score]
    seeds = range(course.seed, course.seed + _POOL_SEEDS) if passing else ()
    futures = [workers.submit(differences, exercise, seed, [m.source for m in passing]) for seed in seeds]
    examples = [[*filter(None, found)] for found in zip(*gathered(futures, len(sources)))]
    survivors = [Survivor(m, min(e, key=lambda x: len(x.call))) for m, e in zip(passing, examples) if e]
    survivors += [Survivor(m, str(grade.reason)) for m, grade in zip(mutants, grades) if grade.reason]
    alike = examples.count([])
    return Census(len(mutants) - alike - len(survivors), alike, survivors)


def _grade(course: Course, name: str, source: str, terms: Terms) -> Grade:
    """The grade on the first check that fails, or else on all."""
    plan, checks = _bench(course, name)
    work, sandbox = Work.from_source(f"{name}.py", source), prepared_sandbox(terms)
    hasty = replace(plan.limits, cpu_seconds=_PATIENCE * plan.limits.cpu_seconds)
    for check in checks:
        grade = grade_work(replace(plan, checks=(check,), limits=hasty), work, sandbox)
        if grade.findings:
            checks.sort(key=lambda other: other is not check)  # The next mutant changes much the same thing.
            return grade
    return grade_work(plan, work, sandbox)


@lru_cache(maxsize=1)
def _bench(course: Course, name: str) -> tuple[Plan, list[Check]]:
    """What a worker keeps from one mutant to the next: the plan, and its checks in the order to try them."""
    plan = make_plan(course.exercises([name])[0], course.seed)
    return plan, [replace(check, needs=()) for check in plan.checks]
