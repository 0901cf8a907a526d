"""Verifying exercises: the tasks that it takes, shared out among the workers, and what they find together."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path

from numgrade.course.model import Course, Exercise
from numgrade.grading.local import LocalWorkers
from numgrade.grading.worker import Terms
from numgrade.model.errors import CourseError
from numgrade.verify.gradings import Audit, hidden_checks, public_checks
from numgrade.verify.secrecy import leaked_secrets


@dataclass(frozen=True)
class Summary:
    problems: list[str]
    graded: int


def verify(
    course: Course, exercises: Sequence[Exercise], seeds: int, workers: LocalWorkers, terms: Terms
) -> Iterator[tuple[Exercise, Summary]]:
    """Each exercise with what was found, as soon as that is known. The course's own seed comes first."""
    tasks = [_tasks(course, exercise, seeds, terms) for exercise in exercises]
    futures = spread(workers, (task for own in tasks for task in own))
    for exercise, own in zip(exercises, tasks):
        yield exercise, _summary(list(islice(futures, len(own))))


def terms_for(course: Course) -> Terms:
    """The code is the author's own, so whatever confinement this machine has will do."""
    return Terms.of_this_numgrade(False, (course.root / "exercises", course.root / "reference"))


def spread(workers: LocalWorkers, tasks: Iterable[Callable]) -> Iterator[Future]:
    """In order. A single job runs each task as it is submitted, so those that are done do not wait for the rest."""
    pending: deque[Future] = deque()
    for task in tasks:
        pending.append(workers.submit(task))
        while pending and pending[0].done():
            yield pending.popleft()
    yield from pending


def _tasks(course: Course, exercise: Exercise, seeds: int, terms: Terms) -> list[Callable[[], Audit]]:
    """The longest come first, so that the workers end at about the same time."""
    handout = partial(_handout, exercise, course.seed)
    if not exercise.names:  # It has written parts alone.
        return [handout]
    first, *others = (partial(hidden_checks, course, exercise, course.seed + i, terms) for i in range(seeds))
    return [first, partial(public_checks, exercise, terms), *others, handout]


def _handout(exercise: Exercise, seed: int) -> Audit:
    return Audit(leaked_secrets(exercise, seed))


def _summary(futures: list[Future]) -> Summary:
    audits: list[Audit] = []
    for future in futures:
        try:
            audits.append(future.result())
        except CourseError as error:
            if not audits:  # The other tasks have stumbled over the same mistake.
                return Summary([str(error)], 0)
            audits.append(Audit([str(error)]))
    problems = [" ".join(problem.split()) for audit in audits for problem in audit.problems]
    graded = sum(len(audit.scores) for audit in audits)
    return Summary([*dict.fromkeys(problems), *_unsteady(audits)], graded)


def _unsteady(audits: list[Audit]) -> Iterator[str]:
    seeds: dict[Path, dict[float, int | None]] = {}  # For each solution, the first seed that gave each score.
    for audit in audits:
        for file, score in audit.scores.items():
            if score is not None:
                seeds.setdefault(file, {}).setdefault(score, audit.seed)
    for file, by_score in seeds.items():
        if len(by_score) > 1:
            scores = ", ".join(f"{score:g} on seed {seed}" for score, seed in by_score.items())
            cure = "Make each check that notices its mistake notice it on every seed."
            yield f"{file}:1: its score depends on the seed: {scores}. {cure}"
