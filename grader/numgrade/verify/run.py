"""Verifying exercises on several seeds, in parallel."""

from collections.abc import Iterator, Sequence

from numgrade.course.model import Course, Exercise
from numgrade.grading.local import LocalWorkers
from numgrade.grading.worker import Terms
from numgrade.model.errors import CourseError
from numgrade.sandbox.selftest import can_confine
from numgrade.verify.secrecy import leaked_secrets
from numgrade.verify.trials import Trial, try_exercise


def verify(
    course: Course, exercises: Sequence[Exercise], seeds: int, jobs: int
) -> Iterator[tuple[Exercise, Trial]]:
    """Each exercise with what was found. The course's own seed comes first."""
    terms = terms_for(course)
    with LocalWorkers(jobs) as workers:
        futures = [
            [workers.submit(verify_seed, course, exercise, course.seed + i, terms) for i in range(seeds)]
            for exercise in exercises
        ]
        for exercise, trials in zip(exercises, futures):
            results: list[Trial] = [future.result() for future in trials]
            problems = dict.fromkeys(problem for trial in results for problem in trial.problems)
            yield exercise, Trial(list(problems), sum(trial.graded for trial in results))


def terms_for(course: Course) -> Terms:
    return Terms.of_this_numgrade(can_confine(), (course.root / "exercises", course.root / "reference"))


def verify_seed(course: Course, exercise: Exercise, seed: int, terms: Terms) -> Trial:
    first = seed == course.seed
    try:
        trial = try_exercise(course, exercise, seed, terms, first)
        return Trial(trial.problems + (leaked_secrets(exercise, seed) if first else []), trial.graded)
    except CourseError as error:
        return Trial([str(error)], 0)
