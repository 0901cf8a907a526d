"""A run: take in a download, if there is one, and give every attempt a verdict. The records are not saved."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from numgrade import __version__
from numgrade.course.catalogs import require_sound_translations
from numgrade.course.model import Exercise
from numgrade.course.paths import BUNDLED
from numgrade.grading import fingerprints
from numgrade.grading.attempts import assigned, attempts_in, identify, merged
from numgrade.grading.job import Job, Progress
from numgrade.grading.lookup import widest
from numgrade.grading.records import Attempt, Belonging, Question, Records, Score, Sheet, digest, unsought
from numgrade.grading.scheduler import Scheduler, Unit
from numgrade.grading.store import Store
from numgrade.intake.downloads import open_class
from numgrade.intake.uploads import Upload
from numgrade.model.errors import UsageError
from numgrade.model.grades import Grade
from numgrade.model.messages import Message


@dataclass(frozen=True)
class Run:
    records: Records
    graded: int
    unchanged: int


@dataclass(frozen=True)
class Opened:
    path: Path
    uploads: Sequence[Upload]
    # The whole course, since a file named for an exercise that was not chosen still belongs to that one.
    exercises: Sequence[Exercise]


@contextmanager
def open_download(job: Job) -> Iterator[Opened]:
    assert job.submissions
    if job.out.resolve().is_relative_to(job.submissions.resolve()):
        cure = "Choose another --out."
        raise UsageError(f"{job.out} lies inside the submissions, which are never changed. {cure}")
    chosen = job.course.outline(job.names)
    others = job.course.sound_exercises(but=[exercise.name for exercise in chosen])
    limits = widest(exercise.limits for exercise in chosen)
    with open_class(job.submissions, limits, job.course.names, job.layouts) as uploads:
        yield Opened(job.submissions, uploads, chosen + others)


def run(
    job: Job,
    store: Store,
    before: Records,
    fixed: Sequence[str],
    download: Opened | None,
    scheduler: Scheduler,
    progress: Progress,
) -> Run:
    """`fixed` are the assignment's exercises, where a person has said which they are."""
    course, seed = job.course, _seed(job, store, before)
    listed: dict[str, Belonging] = {name: sheet.belongs for name, sheet in before.sheets.items()}
    if download:
        records, listed = _take_in(download, job, store, before, fixed, scheduler)
        exercises = download.exercises
    else:
        records, exercises = before, course.outline(job.names or fixed or list(listed))

    marking = _Marking(job, store, scheduler, seed)
    sheets = dict(before.sheets)
    for exercise in (exercise for exercise in exercises if exercise.name in {*(fixed or listed), *job.names}):
        name, old = exercise.name, before.sheets.get(exercise.name)
        attempts = [attempt for attempt in records.attempts if attempt.exercise == name and attempt.work]
        # An exercise that was not named is left alone, unless new work must be judged like the old.
        if not old or not job.names or name in job.names or any(a.work not in old.scores for a in attempts):
            standing = {a.work: old.scores[a.work] for a in attempts if old and a.of_format_1}
            sheets[name] = marking.sheet(
                exercise, [a.work for a in attempts if not a.of_format_1], standing, old
            )
    scheduler.finish(progress)
    records = replace(
        records,
        seed=seed,
        lang=job.lang or (before.lang if before.sheets else course.language),
        version=__version__,
        protections=scheduler.protections or before.protections,
        course="" if course.root == BUNDLED else str(course.root),
        course_seed=course.seed,
        sheets={name: replace(sheet, belongs=listed.get(name, "doubtful")) for name, sheet in sheets.items()},
    )
    return Run(records, marking.graded, marking.unchanged)


def _take_in(
    download: Opened, job: Job, store: Store, before: Records, fixed: Sequence[str], scheduler: Scheduler
) -> tuple[Records, dict[str, Belonging]]:
    source, described = identify(download.path)
    # In a new folder all work must be graded, so the workers get ready while we read.
    wanted = fixed or job.names or job.course.names
    expected = {e.name: e for e in download.exercises if e.name in wanted and not before.attempts}
    if expected:
        scheduler.warm_up()
    read: list[Attempt] = []
    for upload in download.uploads:
        for attempt in attempts_in(upload, download.exercises, source, store):
            read.append(attempt)
            if attempt.work and attempt.exercise in expected:
                scheduler.plan_ahead(expected[attempt.exercise], _seed(job, store, before))
    # An exercise of the assignment may be one that its author is rewriting just now.
    known = {attempt.person for attempt in before.attempts if attempt.source == source}
    rewritten = before.sheets.keys() - {exercise.name for exercise in download.exercises}
    unread = [
        unsought(u.person, name, source)
        for name in rewritten
        for u in download.uploads
        if u.person not in known
    ]
    records = merged(before, read + unread, source, described)
    listed = assigned(records, read, job.names, fixed)
    if not (listed and (job.names or any(attempt.content for attempt in read))):
        first = next(
            (f" {attempt.person.name}: {attempt.problem}" for attempt in read if attempt.problem), ""
        )
        cure = "Check --course, or give -e."
        raise UsageError(f"{download.path} holds no work on this course's exercises. {cure}{first}")
    return records, listed


def _seed(job: Job, store: Store, before: Records) -> int:
    if job.seed is not None:
        return job.seed
    if job.course.seed not in (0, before.course_seed):
        return job.course.seed
    return store.secret_seed() if before.seed is None else before.seed


class _Marking:
    """Fills sheets from the stored verdicts, and by grading where there is none."""

    def __init__(self, job: Job, store: Store, scheduler: Scheduler, seed: int) -> None:
        self._store, self._scheduler, self._seed, self._confined = store, scheduler, seed, job.confined
        self.unchanged = self.graded = 0

    def sheet(
        self, exercise: Exercise, works: list[str], standing: dict[str, Score], old: Sheet | None
    ) -> Sheet:
        """Its scores are complete after `finish`."""
        fingerprint = digest(fingerprints.of_exercise(exercise), self._seed, self._confined)
        scores, due = dict(standing), []
        for work in dict.fromkeys(works):
            if grade := self._store.verdict(name := digest(fingerprint, work)):
                scores[work] = self._score(name, grade)
                self.unchanged += 1
            else:
                self._scheduler.warm_up()  # While we plan.
                due.append(work)
        require_sound_translations(exercise.folder)
        same = old if old and old.fingerprint == fingerprint else None
        checked = same.checked if same else self._scheduler.plan(exercise, self._seed).max_score
        written = {part: Question(Message(q.question), q.points) for part, q in exercise.written.items()}
        sheet = Sheet(Message(exercise.title), exercise.order, checked, written, fingerprint, scores)
        self.graded += len(due)
        self._scheduler.add(
            Unit(
                self._scheduler.plan(exercise, self._seed),
                partial(self._store.work, work),
                partial(self._keep, sheet, work),
            )
            for work in due
        )
        return sheet

    def _keep(self, sheet: Sheet, work: str, grade: Grade) -> None:
        # Our own failure may pass, so the next run tries again.
        if name := "" if grade.reason else digest(sheet.fingerprint, work):
            self._store.keep_verdict(name, grade)
        sheet.scores[work] = self._score(name, grade)

    def _score(self, verdict: str, grade: Grade) -> Score:
        return Score(verdict, grade.score, grade.max_score, self._seed, self._confined, grade.reason)
