"""A run: take in a download, if there is one, and give every attempt a verdict. The records are not saved."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial

from numgrade import __version__
from numgrade.course.catalogs import require_sound_translations
from numgrade.course.model import Exercise
from numgrade.course.paths import BUNDLED
from numgrade.grading import fingerprints
from numgrade.grading.assigned_exercises import belonging
from numgrade.grading.attempts import derive_attempts, with_unsought
from numgrade.grading.hand_ins import take_in
from numgrade.grading.job import Job, Progress
from numgrade.grading.known_shapes import known_shapes
from numgrade.grading.lookup import widest
from numgrade.grading.records import Attempt, Belonging, GradedExercise, Records, Score, WrittenPart, digest
from numgrade.grading.scheduler import Scheduler, Unit
from numgrade.grading.store import Store
from numgrade.intake.downloads import open_class
from numgrade.intake.uploads import Upload
from numgrade.model.errors import UsageError
from numgrade.model.grades import Grade
from numgrade.model.messages import Message


@contextmanager
def open_download(job: Job) -> Iterator[list[Upload]]:
    assert job.submissions
    if job.out.resolve().is_relative_to(job.submissions.resolve()):
        cure = "Choose another --out."
        raise UsageError(f"{job.out} lies inside the submissions, which are never changed. {cure}")
    limits = widest(exercise.limits for exercise in job.outline)
    with open_class(job.submissions, limits, job.course.names, job.layouts) as uploads:
        yield uploads


@dataclass
class Run:
    job: Job
    store: Store
    scheduler: Scheduler
    before: Records
    fixed: Sequence[str]  # The assignment's exercises, where a person has said which they are.
    graded: int = 0  # Works whose verdict is new to the marks.
    unchanged: int = 0

    def __post_init__(self) -> None:
        self._seed = self._chosen_seed()

    def records(self, uploads: Sequence[Upload] | None, progress: Progress) -> Records:
        """What the folder holds after this run. `uploads` is None for a regrade."""
        job, before, course = self.job, self.before, self.job.course
        if uploads is None:
            course.outline(job.names or self.fixed or list(before.exercises))  # A regrade needs each of them.
        records = self._derived(uploads)
        listed = self._listed(records, uploads)
        records = with_unsought(records, listed.keys() - before.exercises.keys())

        graded, attempts = dict(before.exercises), records.attempts
        for exercise in (each for each in job.outline if each.name in {*(self.fixed or listed), *job.names}):
            name, old = exercise.name, before.exercises.get(exercise.name)
            works = list(dict.fromkeys(a.work for a in attempts if a.exercise == name and a.work))
            # An exercise that was not named is left alone, unless new work must be judged like the old.
            if not old or not job.names or name in job.names or not old.scores.keys() >= set(works):
                graded[name] = self._grade(exercise, works, old)
        self.scheduler.finish(progress)

        listed |= {name: "removed" for name in graded if name not in course.names}
        is_bundled = course.root == BUNDLED
        return replace(
            records,
            seed=self._seed,
            lang=job.lang or (before.lang if before.exercises else course.language),
            version=__version__,
            protections=self.scheduler.protections or before.protections,
            course="" if is_bundled else str(course.root),
            course_from_here="" if is_bundled else os.path.relpath(course.root, job.out.resolve()),
            course_seed=course.seed,
            exercises={n: replace(each, belongs=listed.get(n, "doubtful")) for n, each in graded.items()},
        )

    def _chosen_seed(self) -> int:
        if self.job.seed is not None:
            return self.job.seed
        if self.job.course.seed not in (0, self.before.course_seed):
            return self.job.course.seed
        return self.store.secret_seed() if self.before.seed is None else self.before.seed

    def _derived(self, uploads: Sequence[Upload] | None) -> Records:
        job, records = self.job, self.before
        # In a new folder all work must be graded, so the workers get ready while we read.
        wanted = () if records.hand_ins else self.fixed or job.names or job.course.names
        expected = {exercise.name: exercise for exercise in job.outline if exercise.name in wanted}
        if expected:
            self.scheduler.warm_up()

        def plan_ahead(attempt: Attempt) -> None:
            if attempt.work and attempt.exercise in expected:
                self.scheduler.plan_ahead(expected[attempt.exercise], self._seed)

        if job.submissions and uploads is not None:
            records = take_in(records, job.submissions, uploads, self.store)
        return derive_attempts(records, job.outline, self.store, plan_ahead)

    def _listed(self, records: Records, uploads: Sequence[Upload] | None) -> dict[str, Belonging]:
        if uploads is None:
            known: dict[str, Belonging] = dict.fromkeys(self.job.names, "doubtful")
            return known | {name: graded.belongs for name, graded in records.exercises.items()}
        people = {upload.person for upload in uploads}
        theirs = [attempt for attempt in records.attempts if attempt.person in people]
        new = [attempt for attempt in theirs if attempt.download >= len(self.before.downloads)]
        listed = belonging(records, new or theirs, self.job.names, self.fixed)
        if not (listed and (self.job.names or theirs)):
            first = next((f" {a.person.name}: {a.problem}" for a in theirs if a.problem), "")
            cure = "Check --course, or give -e."
            raise UsageError(
                f"{self.job.submissions} holds no work on this course's exercises. {cure}{first}"
            )
        return listed

    def _grade(self, exercise: Exercise, works: Sequence[str], old: GradedExercise | None) -> GradedExercise:
        """From the stored verdicts, and by grading where there is none. Complete once the scheduler finishes."""
        fingerprint = digest(fingerprints.of_exercise(exercise), self._seed, self.job.confined)
        earlier = old.scores if old else {}
        scores: dict[str, Score] = {}
        due = []
        for work in works:
            if grade := self.store.verdict(name := digest(fingerprint, work)):
                scores[work] = Score.of(name, grade, self._seed, self.job.confined)
            elif work in earlier and not self.store.path(work).exists():
                scores[work] = earlier[work]  # Only the score was kept.
            else:
                due.append(work)
        # A verdict that a preview has made is reused, but is new to the marks.
        unchanged = sum(earlier.get(work, score) == score for work, score in scores.items())
        self.unchanged += unchanged
        self.graded += len(works) - unchanged

        if due:
            self.scheduler.warm_up()  # While we plan.
        require_sound_translations(exercise.folder)
        plan = partial(self.scheduler.plan, exercise, self._seed)
        self.scheduler.add(
            Unit(plan(), partial(self.store.work, work), partial(self._keep, fingerprint, scores, work))
            for work in due
        )
        if old and old.fingerprint == fingerprint:
            return replace(old, scores=scores)
        return GradedExercise(
            Message(exercise.title),
            exercise.order,
            plan().max_score,
            {
                name: WrittenPart(Message(part.question), part.points)
                for name, part in exercise.written.items()
            },
            fingerprint,
            scores,
            checks={check.name: check.points for check in plan().checks},
            known_shapes=known_shapes(exercise),
        )

    def _keep(self, fingerprint: str, scores: dict[str, Score], work: str, grade: Grade) -> None:
        # Our own failure may pass, so the next run tries again.
        if name := "" if grade.reason and not grade.doubt else digest(fingerprint, work):
            self.store.keep_verdict(name, grade)
        scores[work] = Score.of(name, grade, self._seed, self.job.confined)
