"""Grading a class: each student's work is found, graded unless it was already, and stored as it comes."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack

from numgrade.course.model import Exercise
from numgrade.grading.cluster import ClusterWorkers
from numgrade.grading.dispatch import Dispatch, Workers
from numgrade.grading.job import Job, Summary
from numgrade.grading.local import LocalWorkers
from numgrade.grading.lookup import look_up, widest
from numgrade.grading.records import Records
from numgrade.grading.store import claim
from numgrade.grading.worker import Terms
from numgrade.intake.uploads import Upload, open_class
from numgrade.marks.publishing import publish
from numgrade.model.errors import UsageError

# Told how many students are under way or done, and how many there are.
Progress = Callable[[int, int], None]


def grade_class(job: Job, progress: Progress = lambda done, total: None) -> Summary:
    course = job.course
    chosen = course.exercises(job.names)
    if job.out.resolve().is_relative_to(job.submissions.resolve()):
        raise UsageError(
            f"{job.out} lies inside the submissions, which are never changed. Choose another --out."
        )
    hidden = (
        course.root / "exercises",
        course.root / "reference",
        job.submissions.resolve(),
        job.out.resolve(),
    )
    with ExitStack() as stack:
        uploads = stack.enter_context(
            open_class(job.submissions, widest(e.limits for e in chosen), course.names, job.layouts)
        )
        local = stack.enter_context(LocalWorkers(job.jobs))
        workers: Workers = stack.enter_context(ClusterWorkers(job.scheduler)) if job.scheduler else local
        store = stack.enter_context(claim(job.out))
        dispatch = Dispatch(workers, Terms.of_this_numgrade(job.confined, hidden), job.seed)
        records = Records(job, store, dispatch, uploads)
        _settle_all(job, uploads, chosen, records, progress)
        dispatch.finish()
        publish(job, store, local, dispatch.protections)
        progress(len(uploads), len(uploads))
    return records.summary


def _settle_all(
    job: Job, uploads: Sequence[Upload], chosen: Sequence[Exercise], records: Records, progress: Progress
) -> None:
    # A file named for an exercise that was not chosen still belongs to that one.
    exercises = job.course.exercises() if job.names else chosen
    handed_in, absent = set(job.names), []
    for done, upload in enumerate(uploads):
        progress(done, len(uploads))
        found = look_up(upload, exercises)
        for exercise in chosen:
            if content := found.works.get(exercise.name) or found.problems.get(exercise.name):
                handed_in.add(exercise.name)
                records.settle(upload, exercise, content)
            else:
                absent.append((upload, exercise, found.stray))
    if not handed_in:
        first = next((f" {upload.student}: {stray}" for upload, _, stray in absent if stray), "")
        cure = "Check --course, or give -e."
        raise UsageError(f"{job.submissions} holds no work on this course's exercises. {cure}{first}")
    for upload, exercise, stray in absent:
        if exercise.name in handed_in:
            records.settle(upload, exercise, stray)
