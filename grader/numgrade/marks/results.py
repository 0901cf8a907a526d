"""A mark together with its findings, as the pages and results.json show it."""

from dataclasses import replace

from numgrade.grading.records import nothing_handed_in
from numgrade.grading.store import Store
from numgrade.marks.book import Book, Student
from numgrade.marks.marking import AWAITS_MARKING, Mark
from numgrade.model.grades import Grade, Result


def results_of(student: Student, book: Book, store: Store) -> list[Result]:
    """In teaching order. Each grade has the final score."""
    return [
        Result(
            student=student.label,
            exercise=name,
            title=book.exercises[name].title,
            order=book.exercises[name].order,
            grade=_grade(name, mark, store),
            seed=mark.checked.seed if mark.checked else book.records.seed or 0,
            file=mark.file,
            lms_id=student.person.lms_id,
            confined=mark.checked.confined if mark.checked else True,
        )
        for name, mark in student.marks.items()
    ]


def _grade(name: str, mark: Mark, store: Store) -> Grade:
    if mark.status == "missing":
        return replace(nothing_handed_in(name, mark.max_score), score=mark.score)
    if mark.status == "excused":
        return Grade("missing", None, mark.max_score)
    # Where it is open which work counts, no work's findings are shown.
    verdict = (
        store.verdict(mark.checked.verdict)
        if mark.checked and mark.reason in (None, AWAITS_MARKING)
        else None
    )
    final = Grade(mark.status, mark.score, mark.max_score, reason=mark.reason)
    if not verdict:
        return final
    return replace(
        verdict, status=final.status, score=final.score, max_score=final.max_score, reason=final.reason
    )
