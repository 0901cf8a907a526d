"""Which small changes to the reference still get full marks?"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache, partial

from numgrade.checks.plan import Plan
from numgrade.course.dry_run import bare_plan
from numgrade.course.model import Course, Exercise
from numgrade.grading import worker
from numgrade.grading.planning import make_plan
from numgrade.grading.scheduler import Scheduler
from numgrade.grading.worker import WorkerSettings
from numgrade.model.errors import CourseError
from numgrade.model.findings import Example
from numgrade.model.grades import Grade
from numgrade.model.work import Work
from numgrade.verify.equivalence import compare
from numgrade.verify.mutations import Mutant, mutants_of

_COMPARED_SEEDS = 5  # Each draws its cases twice.
_TIME_SHARE = 0.1  # The share of the time limit after which a mutant counts as looping.


@dataclass(frozen=True)
class Survivor:
    mutant: Mutant
    problem: str
    example: Example | None = None  # A call that tells it from the reference.


@dataclass(frozen=True)
class MutationScore:
    caught: int
    alike: int  # Not caught, but no call is known on which they differ from right work.
    survivors: list[Survivor]


def try_mutants(
    course: Course,
    exercise: Exercise,
    scheduler: Scheduler,
    progress: Callable[[int, int], None],
) -> MutationScore:
    if not exercise.names:  # It has written parts alone.
        return MutationScore(0, 0, [])
    source = bare_plan(exercise).source
    mutants = mutants_of(source)

    def results(tasks: list, done: int) -> Iterator:
        for count, result in enumerate(scheduler.results(tasks), done + 1):
            yield result
            progress(count, 1 + len(mutants) + _COMPARED_SEEDS)

    sources = [source, *(mutant.source for mutant in mutants)]
    own, *grades = results(
        [partial(_grade, course, exercise.name, s, scheduler.settings) for s in sources], 0
    )
    if own.score != own.max_score:
        cure = "Mend what numgrade verify reports without --mutants."
        raise CourseError.at(exercise.reference, 1, f"the reference itself does not get full marks. {cure}")
    survivors = [Survivor(m, f"cannot be graded. {g.reason}") for m, g in zip(mutants, grades) if g.reason]
    passing = [mutant for mutant, grade in zip(mutants, grades) if grade.score == grade.max_score]
    caught, alike = len(mutants) - len(survivors) - len(passing), 0

    seeds = range(course.seed, course.seed + _COMPARED_SEEDS) if passing else ()
    tasks = [partial(compare, exercise, seed, [mutant.source for mutant in passing]) for seed in seeds]
    comparisons = list(results(tasks, len(sources)))
    for i, mutant in enumerate(passing):
        if examples := [example for found in comparisons if (example := found.examples[i])]:
            problem = "gets full marks. Add a case like this one, or, if it is right too, add it to solutions/right/."
            survivors.append(Survivor(mutant, problem, min(examples, key=lambda example: len(example.call))))
        elif not any(mutant.line in found.reached for found in comparisons):
            survivors.append(
                Survivor(mutant, "gets full marks, since no case runs this line. Add one that does.")
            )
        else:
            alike += 1
    return MutationScore(caught, alike, survivors)


def _grade(course: Course, name: str, source: str, settings: WorkerSettings) -> Grade:
    """The grade on the first check that fails, or else on all."""
    whole, parts = _plans(course, name)
    work = Work.from_source(f"{name}.py", source)
    for i, part in enumerate(parts):
        [grade] = worker.grade(settings, [(part, work)])
        if grade.findings:
            parts.insert(0, parts.pop(i))  # The next mutant changes much the same thing.
            return grade
    return worker.grade(settings, [(whole, work)])[0]


@lru_cache(maxsize=1)
def _plans(course: Course, name: str) -> tuple[Plan, list[Plan]]:
    """What a worker keeps from one mutant to the next: the plan, and one for each check, in the order to try."""
    plan = replace(make_plan(course.exercises([name])[0], course.seed), explains=False)
    limits = plan.limits
    hasty = replace(
        limits,
        cpu_seconds=_TIME_SHARE * limits.cpu_seconds,
        answer_seconds=_TIME_SHARE * limits.answer_seconds,
    )
    return plan, [replace(plan, checks=(replace(check, needs=()),), limits=hasty) for check in plan.checks]
