"""A mark together with its verdict, as the pages and results.json show it."""

from dataclasses import dataclass, replace

from numgrade.grading.records import nothing_handed_in
from numgrade.grading.store import Store
from numgrade.marks.book import Book, Student
from numgrade.marks.mark import Mark
from numgrade.model.grades import Grade
from numgrade.model.messages import Message
from numgrade.model.work import Work


@dataclass(frozen=True)
class Result:
    exercise: str
    title: Message
    mark: Mark
    verdict: Grade  # What the checks found. It is empty while it is open which work counts.


def results_of(student: Student, book: Book, store: Store) -> list[Result]:
    """In teaching order."""
    return [
        Result(name, book.exercises[name].title, mark, _verdict(name, mark, store))
        for name, mark in student.marks.items()
    ]


def work_of(mark: Mark, store: Store) -> Work | None:
    """The work that the mark is about, with its file as uploaded. None where it was not kept."""
    if not (mark.attempt and store.path(mark.attempt.work).is_file()):
        return None
    work, original = store.work(mark.attempt.work, with_data=False), store.path(mark.attempt.original)
    return replace(work, original=original.read_bytes()) if original.is_file() else work


def _verdict(name: str, mark: Mark, store: Store) -> Grade:
    if mark.status == "missing":
        return nothing_handed_in(name, mark.max_score)
    verdict = store.verdict(mark.checked.verdict) if mark.checked and mark.status != "excused" else None
    return verdict or Grade("needs-attention", None, mark.max_score)
