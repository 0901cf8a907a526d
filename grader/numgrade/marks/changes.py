"""Whose mark is not what the instructor was last told, and why. It does not matter what has changed it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from numgrade.grading.records import ReportedMark, ReportedStudent
from numgrade.grading.store import Store
from numgrade.marks.book import Book
from numgrade.marks.mark import Mark
from numgrade.render.spreadsheet import points


@dataclass(frozen=True)
class MarkChange:
    student: str
    exercise: str
    before: str
    after: str
    why: str
    was_open: bool = False


def as_reported(book: Book) -> list[ReportedStudent]:
    return [
        ReportedStudent(s.label, s.who.aliases, {name: _as_reported(mark) for name, mark in s.marks.items()})
        for s in book.students
    ]


def _as_reported(mark: Mark) -> ReportedMark:
    written = {part.part: part.score for part in mark.written}
    content, decisions = mark.attempt.content if mark.attempt else "", tuple(d.code for d in mark.decisions)
    return ReportedMark(
        mark.score, mark.max_score, mark.status, mark.penalty, written, content, mark.checked, decisions
    )


def changes(reported: Sequence[ReportedStudent], book: Book, store: Store) -> list[MarkChange]:
    """Someone who is new has no change. Call it while the store still has the reported verdicts."""
    by_label = {student.label: student for student in book.students}
    by_alias = {alias: student for student in book.students for alias in student.who.aliases}
    by_group = {group: student for student in book.students for group in student.who.groups}
    labels = {old.label for old in reported}
    found: list[MarkChange] = []
    for old in reported:
        fitting = (known[alias] for known in (by_alias, by_group) for alias in old.aliases if alias in known)
        student = next(fitting, None) or by_label.get(old.label)
        for name, was in old.marks.items():
            if was.status == "missing" and student and student.label in labels - {old.label}:
                continue  # This name has joined another student, who has a mark of their own.
            if student and name in student.marks:
                found += _changes_of(student.label, name, was, student.marks[name], store)
            elif was.status != "missing":
                why = (
                    "the exercise is not in the assignment"
                    if student
                    else "no download or roster has them now"
                )
                found.append(MarkChange(old.label, name, worded(was), "not listed", why))
    return list(dict.fromkeys(found))


def worded(mark: Mark | ReportedMark) -> str:
    """ "4 of 10" and not "4/10", which a spreadsheet takes for a date."""
    if mark.score is None:
        return "excused" if mark.status == "excused" else "no score"
    return f"{points(mark.score)} of {points(mark.max_score)}"


def _changes_of(label: str, name: str, old: ReportedMark, new: Mark, store: Store) -> Iterator[MarkChange]:
    if (old.score, old.max_score, old.status) != (new.score, new.max_score, new.status) and worded(
        old
    ) != worded(new):
        why = "; ".join(_causes(old, new, store)) or "a setting or a decision has changed"
        yield MarkChange(label, name, worded(old), worded(new), why, old.status == "needs-attention")
        return
    for part in new.written:  # While another part waits, the exercise has no score that could show it.
        if (had := old.written.get(part.part)) not in (None, part.score):
            after = "no score" if part.score is None else points(part.score)
            yield MarkChange(
                label, f"{name}: {part.part}", points(had or 0), after, "another answer or decision"
            )


def _causes(old: ReportedMark, mark: Mark, store: Store) -> Iterator[str]:
    new = _as_reported(mark)
    if mark.question:
        yield str(mark.question.text).rstrip(".")
    elif old.content not in (None, new.content):
        yield f"{mark.file} counts now" if mark.file else "their work was removed"
    elif old.decisions not in (None, new.decisions) or old.written != new.written:
        yield "a decision is gone" if set(old.decisions or ()) > set(new.decisions or ()) else "a decision"
    elif old.status == new.status == "missing" and (old.score is None) != (new.score is None):
        yield f"those in no download get {'no score' if new.score is None else 'a zero'}"
    if old.checked and new.checked and old.checked != new.checked:
        yield from _checks(store, old.checked.verdict, new.checked.verdict)
        if old.checked.seed != new.checked.seed:
            yield "the seed is another"
    if old.max_score != new.max_score:
        yield "the exercise's points have changed"
    if old.penalty != new.penalty and not mark.question:
        yield f"lateness costs {points(new.penalty)}"


def _checks(store: Store, *verdicts: str) -> Iterator[str]:
    old, new = (
        {check.name: check for check in grade.checks} if (grade := store.verdict(verdict)) else {}
        for verdict in verdicts
    )
    for name, check in new.items():
        if name not in old:
            yield f'new check "{check.title}" earns {points(check.score)}'
        elif check.score != old[name].score:
            yield f'"{check.title}" earns {points(check.score)}, not {points(old[name].score)}'
    yield from (f'"{check.title}" is gone' for name, check in old.items() if name not in new)
