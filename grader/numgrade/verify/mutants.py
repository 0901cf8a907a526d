"""Which small changes to the reference still get full marks?"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache, partial

from numgrade.checks.plan import Plan
from numgrade.course.dry_run import bare_plan
from numgrade.course.model import Course, Exercise
from numgrade.course.notebook.structure import Role, SourceCell
from numgrade.grading import worker
from numgrade.grading.job import Progress
from numgrade.grading.planning import make_plan
from numgrade.grading.scheduler import Scheduler
from numgrade.grading.worker import WorkerSettings
from numgrade.model.errors import CourseError
from numgrade.model.findings import Example
from numgrade.model.grades import Grade
from numgrade.model.limits import Limits
from numgrade.model.work import Work
from numgrade.source.magics import cell_to_python
from numgrade.verify.equivalence import compare
from numgrade.verify.mutations import Mutant, mutants_of
from numgrade.verify.notebook_exercises import grade_answers
from numgrade.verify.notebook_values import changed_value, values_after

_COMPARED_SEEDS = 5  # Each draws its cases twice.
_TIME_SHARE = 0.1  # The share of the time limit after which a mutant counts as looping.


@dataclass(frozen=True)
class Survivor:
    place: str
    mutant: Mutant
    problem: str
    example: Example | None = None  # A call that tells it from the reference.


@dataclass(frozen=True)
class MutationScore:
    caught: int
    alike: int  # Not caught, but no call is known on which they differ from right work.
    survivors: list[Survivor]


def try_mutants(
    course: Course, exercise: Exercise, scheduler: Scheduler, progress: Progress
) -> MutationScore:
    """Grade each mutant of the reference, and look for a call that shows those with full marks to be wrong."""
    if exercise.notebook:
        return _try_in_notebook(exercise, scheduler, progress)
    if not exercise.names:  # It has written parts alone.
        return MutationScore(0, 0, [])
    file, source = exercise.reference, bare_plan(exercise).source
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
    survivors = [
        Survivor(f"{file}:{m.line}", m, f"cannot be graded. {g.reason}")
        for m, g in zip(mutants, grades)
        if g.reason
    ]
    passing = [mutant for mutant, grade in zip(mutants, grades) if grade.score == grade.max_score]
    caught, alike = len(mutants) - len(survivors) - len(passing), 0

    seeds = range(course.seed, course.seed + _COMPARED_SEEDS) if passing else ()
    tasks = [partial(compare, exercise, seed, [mutant.source for mutant in passing]) for seed in seeds]
    comparisons = list(results(tasks, len(sources)))
    for i, mutant in enumerate(passing):
        if examples := [example for found in comparisons if (example := found.examples[i])]:
            problem = "gets full marks. Add a case like this one, or, if it is right too, add it to solutions/right/."
            shortest = min(examples, key=lambda example: len(example.call))
            survivors.append(Survivor(f"{file}:{mutant.line}", mutant, problem, shortest))
        elif not any(mutant.line in found.reached for found in comparisons):
            problem = "gets full marks, since no case runs this line. Add one that does."
            survivors.append(Survivor(f"{file}:{mutant.line}", mutant, problem))
        else:
            alike += 1
    return MutationScore(caught, alike, survivors)


def _try_in_notebook(exercise: Exercise, scheduler: Scheduler, progress: Progress) -> MutationScore:
    """Its tests bring no cases to vary, so mutants are compared by the values that their cell leaves behind."""
    plan = make_plan(exercise, 0, explains=False, sandbox=scheduler.sandbox)
    plan = replace(plan, limits=_shortened(plan.limits, 2 * _TIME_SHARE))
    mutants = list(_mutants_of_answers(exercise))
    works = [{cell.name: mutant.source} for cell, mutant in mutants]
    grades = grade_answers(exercise, plan, works, scheduler, progress)
    passing = [each for each, grade in zip(mutants, grades) if grade.score == plan.max_score]
    runs = list({(cell.name, text): cell for cell, m in passing for text in (cell.solved, m.source)}.items())
    run = partial(values_after, scheduler.settings, scheduler.share(plan), exercise)
    results = scheduler.results(partial(run, cell, text) for (_, text), cell in runs)
    values = {key: result for (key, _), result in zip(runs, results)}
    survivors = []
    for cell, mutant in passing:
        place = f"{exercise.reference}, cell {cell.saved.number}"
        right, changed = values[cell.name, cell.solved], values[cell.name, mutant.source]
        if not (right and changed):
            problem = "gets full marks. If it is a mistake, add a test that shows it."
            survivors.append(Survivor(place, mutant, problem))
        elif example := changed_value(right, changed):
            problem = f"gets full marks, though it alters {example.call}. Add a test of that."
            survivors.append(Survivor(place, mutant, problem, example))
    return MutationScore(len(mutants) - len(passing), len(passing) - len(survivors), survivors)


def _mutants_of_answers(exercise: Exercise) -> Iterator[tuple[SourceCell, Mutant]]:
    """The mutants that change a line which students write, in the answer cells that no person marks."""
    assert exercise.notebook
    for cell in exercise.notebook.cells:
        if cell.role is Role.ANSWER and cell.is_code and not cell.part:
            given = {line.strip() for line in cell.released.split("\n")}
            for mutant in mutants_of(cell_to_python(cell.solved)):
                if any(line[0] == "-" and line[1:].strip() not in given for line in mutant.diff):
                    yield cell, mutant


def _shortened(limits: Limits, share: float) -> Limits:
    return replace(
        limits, cpu_seconds=share * limits.cpu_seconds, answer_seconds=share * limits.answer_seconds
    )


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
    plan = make_plan(course.exercises([name])[0], course.seed, explains=False)
    short = _shortened(plan.limits, _TIME_SHARE)
    return plan, [replace(plan, checks=(replace(check, needs=()),), limits=short) for check in plan.checks]
