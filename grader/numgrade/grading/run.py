"""Grading a class: each student's work is found, graded unless it was already, and stored as it comes."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from pathlib import Path

from numgrade import __version__
from numgrade.course.model import Course, Exercise
from numgrade.errors import UsageError
from numgrade.findings import Finding
from numgrade.grading import fingerprints
from numgrade.grading.dispatch import Dispatch, Workers
from numgrade.grading.local import LocalWorkers
from numgrade.grading.unit import needs_attention, our_failure
from numgrade.grading.worker import Terms
from numgrade.intake.finding_work import Found, find_work
from numgrade.intake.uploads import Upload, open_class
from numgrade.limits import Limits
from numgrade.messages import Message, say
from numgrade.reports.feedback import write_page
from numgrade.reports.summary import write_summary
from numgrade.results.model import Grade, Result, Run
from numgrade.results.store import Store, claim
from numgrade.work import Work

_PAGES_PER_TASK = 5


@dataclass(frozen=True)
class Job:
    course: Course
    submissions: Path
    out: Path
    seed: int
    lang: str
    jobs: int
    names: Sequence[str] = ()  # None given: the exercises that anyone handed in.
    confined: bool = True
    scheduler: str | None = None


@dataclass
class Tally:
    students: int = 0
    graded: int = 0
    unchanged: int = 0
    attention: list[tuple[str, str, Message]] = field(default_factory=list)  # Student, exercise and reason.


def grade_class(job: Job, progress: Callable[[int, int], None] = lambda done, total: None) -> Tally:
    course = job.course
    exercises = course.exercises()
    chosen = course.exercises(job.names) if job.names else exercises
    if job.out.resolve().is_relative_to(job.submissions.resolve()):
        raise UsageError(
            f"{job.out} lies inside the submissions, which are never changed. Choose another --out."
        )
    hidden = (course.root / "exercises", course.root / "reference", job.submissions, job.out)
    with ExitStack() as stack:
        uploads = stack.enter_context(open_class(job.submissions, _widest_limits(chosen), course.names))
        workers: Workers
        local = workers = stack.enter_context(LocalWorkers(job.jobs))
        if job.scheduler:
            from numgrade.grading.cluster import ClusterWorkers

            workers = stack.enter_context(ClusterWorkers(job.scheduler))
        store = stack.enter_context(claim(job.out))
        dispatch = Dispatch(
            workers, Terms.of_this_numgrade(job.confined, tuple(p.resolve() for p in hidden)), job.seed
        )
        ledger = _Ledger(job, store, dispatch, chosen)

        ledger.follow_new_names(uploads)

        handed_in, absent = set(job.names), []
        for done, upload in enumerate(uploads):
            progress(done, len(uploads))
            found = _find(upload, exercises)
            for exercise in chosen:
                if content := found.works.get(exercise.name) or found.problems.get(exercise.name):
                    handed_in.add(exercise.name)
                    ledger.settle(upload, exercise, content)
                else:
                    absent.append((upload, exercise, found.stray))
        if not handed_in:
            first = next((f" {upload.student}: {stray}" for upload, _, stray in absent if stray), "")
            raise UsageError(
                f"{job.submissions} holds no work on this course's exercises. Check --course, or give -e.{first}"
            )
        for upload, exercise, stray in absent:
            if exercise.name in handed_in:
                ledger.settle(upload, exercise, stray)
        dispatch.finish()
        _publish(job, store, local, dispatch.protections)
        progress(len(uploads), len(uploads))
    return replace(ledger.tally, students=len(uploads))


class _Ledger:
    """Brings one student's record of one exercise up to date."""

    def __init__(self, job: Job, store: Store, dispatch: Dispatch, exercises: Sequence[Exercise]) -> None:
        self._job, self._store, self._dispatch = job, store, dispatch
        self._fingerprints = {exercise.name: fingerprints.of_exercise(exercise) for exercise in exercises}
        self._source = _identity(job.submissions)
        self.tally = Tally()

    def settle(self, upload: Upload, exercise: Exercise, content: Work | Message | None) -> None:
        """`content` is the work, the reason why it cannot be read, or None where there is none."""
        job = self._job
        fingerprint = fingerprints.digest(
            self._fingerprints[exercise.name], job.seed, job.confined, upload.lms_id, content
        )
        before = self._store.load(upload.student, exercise.name)
        # Work that came with an earlier download is not missing just because this one lacks it.
        kept = (
            before and before.grade.status != "missing" and content is None and before.source != self._source
        )
        if before and (kept or before.fingerprint == fingerprint):
            self.tally.unchanged += 1
            self._count(before)
            return

        def save(grade: Grade) -> None:
            file = content.file if isinstance(content, Work) else ""
            retry = bool(file and grade.reason)  # The failure was ours, and may pass.
            result = Result(
                upload.student, exercise.name, Message(exercise.title), exercise.order, grade, job.seed,
                file, upload.lms_id, "" if retry else fingerprint, job.confined, self._source,
            )  # fmt: skip
            self._store.save(result)
            self.tally.graded += 1
            self._count(result)

        if isinstance(content, Work):
            self._dispatch.grade(exercise, content, save)
        elif content:
            save(needs_attention(self._dispatch.plan(exercise).max_score, content))
        else:
            finding = Finding("missing", say("Nothing was handed in for %(name)s.", name=exercise.name))
            save(Grade("missing", 0.0, self._dispatch.plan(exercise).max_score, findings=(finding,)))

    def follow_new_names(self, uploads: Sequence[Upload]) -> None:
        """A student's name gains their LMS id when a namesake hands in; the records follow."""
        current = {upload.student for upload in uploads}
        for upload in uploads:
            old = upload.student.removesuffix(f" ({upload.lms_id})")
            for result in self._store.results(old) if old not in current else []:
                if result.lms_id == upload.lms_id:
                    self._store.rename(result, upload.student)

    def _count(self, result: Result) -> None:
        if result.grade.reason:
            self.tally.attention.append((result.student, result.exercise, result.grade.reason))


def _identity(submissions: Path) -> str:
    """A folder that was edited is the same class; an archive that was replaced is another download."""
    return f"{submissions.resolve()} {submissions.stat().st_size if submissions.is_file() else ''}"


def _find(upload: Upload, exercises: Sequence[Exercise]) -> Found:
    try:
        return find_work(upload, exercises)
    except Exception as error:
        return Found(stray=our_failure(error))


def _widest_limits(exercises: Sequence[Exercise]) -> Limits:
    """An upload is opened before it is known which exercise it holds."""
    limits = [exercise.limits for exercise in exercises] or [Limits()]
    return Limits(file_mib=max(x.file_mib for x in limits), archive_mib=max(x.archive_mib for x in limits))


def _publish(job: Job, store: Store, workers: LocalWorkers, protections: dict[str, bool] | None) -> None:
    before = store.load_run() if store.has_run else None
    look = fingerprints.of_pages(job.course, job.lang)
    students = store.students()
    for student in students if not before or before.look != look else []:
        store.page(student).unlink(missing_ok=True)
    store.save_run(
        Run(job.seed, job.lang, __version__, protections or (before.protections if before else {}), look)
    )
    due = [student for student in students if not store.page(student).exists()]
    batches = [due[i : i + _PAGES_PER_TASK] for i in range(0, len(due), _PAGES_PER_TASK)]
    pages = [workers.submit(_write_pages, store, batch, job.course, job.lang) for batch in batches]
    write_summary(store, job.course)
    for future in pages:
        future.result()


def _write_pages(store: Store, students: list[str], course: Course, lang: str) -> None:
    for student in students:
        write_page(store, student, course, lang)
