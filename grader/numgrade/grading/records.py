"""Bringing the stored records up to date, and grading only what has changed."""

from collections.abc import Sequence
from pathlib import Path

from numgrade.course.model import Exercise
from numgrade.grading import fingerprints
from numgrade.grading.dispatch import Dispatch
from numgrade.grading.job import Job, Summary
from numgrade.grading.lookup import without_work
from numgrade.grading.store import Store
from numgrade.intake.uploads import Upload
from numgrade.model.grades import Grade, Result
from numgrade.model.messages import Message
from numgrade.model.work import Work


class Records:
    def __init__(self, job: Job, store: Store, dispatch: Dispatch, uploads: Sequence[Upload]) -> None:
        self._job, self._store, self._dispatch = job, store, dispatch
        self._exercises: dict[str, str] = {}
        self._source = _identity(job.submissions)
        self.summary = Summary(len(uploads))
        _follow_new_names(store, uploads)

    def settle(self, upload: Upload, exercise: Exercise, content: Work | Message | None) -> None:
        """`content` is the work, the reason why it cannot be read, or None where there is none."""
        job, fingerprint = self._job, self._fingerprint(upload, exercise, content)
        before = self._store.load(upload.student, exercise.name)
        if before and (before.fingerprint == fingerprint or (not content and self._came_earlier(before))):
            self.summary.unchanged += 1
            self._note(before)
            return

        def save(grade: Grade) -> None:
            file = content.file if isinstance(content, Work) else ""
            ours = bool(file and grade.reason)  # Our own failure may pass, so the next run tries again.
            result = Result(
                student=upload.student,
                exercise=exercise.name,
                title=Message(exercise.title),
                order=exercise.order,
                grade=grade,
                seed=job.seed,
                file=file,
                lms_id=upload.lms_id,
                fingerprint="" if ours else fingerprint,
                confined=job.confined,
                source=self._source,
            )
            self._store.save(result)
            self.summary.graded += 1
            self._note(result)

        if isinstance(content, Work):
            self._dispatch.grade(exercise, content, save)
        else:
            save(without_work(self._dispatch.plan(exercise), content))

    def _fingerprint(self, upload: Upload, exercise: Exercise, content: object) -> str:
        if exercise.name not in self._exercises:
            self._exercises[exercise.name] = fingerprints.of_exercise(exercise)
        job = self._job
        return fingerprints.digest(
            self._exercises[exercise.name], job.seed, job.confined, upload.lms_id, content
        )

    def _came_earlier(self, result: Result) -> bool:
        """Work that came with an earlier download is not missing just because this one lacks it."""
        return result.grade.status != "missing" and result.source != self._source

    def _note(self, result: Result) -> None:
        if result.grade.reason:
            self.summary.attention.append((result.student, result.exercise, result.grade.reason))


def _identity(submissions: Path) -> str:
    """A folder that was edited is the same class; an archive that was replaced is another download."""
    return f"{submissions.resolve()} {submissions.stat().st_size if submissions.is_file() else ''}"


def _follow_new_names(store: Store, uploads: Sequence[Upload]) -> None:
    """A student's name gains their LMS id when a namesake hands in; the records follow."""
    current = {upload.student for upload in uploads}
    for upload in uploads:
        old = upload.student.removesuffix(f" ({upload.lms_id})")
        for result in store.results(old) if old not in current else []:
            if result.lms_id == upload.lms_id:
                store.rename(result, upload.student)
