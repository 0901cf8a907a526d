"""Whose mark differs between two states of an output folder, and why."""

from collections.abc import Iterator
from dataclasses import dataclass

from numgrade.grading.store import Store
from numgrade.marks.book import Book
from numgrade.marks.identity import key
from numgrade.marks.marking import Mark
from numgrade.marks.tables import points, to_csv


@dataclass(frozen=True)
class Change:
    student: str
    exercise: str
    before: str
    after: str
    why: str


def changes(before: Book, after: Book, store: Store) -> list[Change]:
    """Someone who is new has no change. Call it while the store still has the verdicts of `before`."""
    earlier = {key(alias) or alias.name: s for s in before.students for alias in s.who.aliases}
    found = []
    for student in after.students:
        names = [key(alias) or alias.name for alias in student.who.aliases]
        was = next((earlier.pop(name) for name in names if name in earlier), None)
        for name, new in student.marks.items():
            if (old := was and was.marks.get(name)) and worded(old) != worded(new):
                why = "; ".join(_causes(old, new, store)) or "it was graded again"
                found.append(Change(student.label, name, worded(old), worded(new), why))
    listed = {key(alias) or alias.name for student in after.students for alias in student.who.aliases}
    for student in before.students:
        if not listed & {key(alias) or alias.name for alias in student.who.aliases}:
            gone = "they are no longer in the folder of submissions, or on the roster"
            found += [
                Change(student.label, n, worded(m), "not listed", gone) for n, m in student.marks.items()
            ]
    return found


def changes_csv(found: list[Change]) -> bytes:
    # "4 of 10" and not "4/10", which a spreadsheet takes for a date.
    rows = [[c.student, c.exercise, c.before, c.after, c.why] for c in found]
    return to_csv([["student", "exercise", "before", "after", "why"], *rows])


def worded(mark: Mark) -> str:
    if mark.score is None:
        return "excused" if mark.status == "excused" else "no score"
    return f"{points(mark.score)} of {points(mark.max_score)}"


def _causes(old: Mark, new: Mark, store: Store) -> Iterator[str]:
    if new.reason:
        yield str(new.reason).rstrip(".")
    elif (old.attempt and old.attempt.content) != (new.attempt and new.attempt.content):
        yield f"{new.file} counts now" if new.file else "no work counts now"
    elif old.decisions != new.decisions or old.written != new.written:
        yield "a decision"
    elif not new.attempt and (old.score is None) != (new.score is None):
        yield f"those in no download get {'no score' if new.score is None else 'a zero'}"
    if old.checked and new.checked and old.checked != new.checked:
        yield from _checks(store, old.checked.verdict, new.checked.verdict)
        if old.checked.seed != new.checked.seed:
            yield "the seed is another"
    if old.max_score != new.max_score:
        yield "the exercise's points have changed"
    if old.penalty != new.penalty:
        yield f"lateness costs {points(new.penalty)}"


def _checks(store: Store, *verdicts: str) -> Iterator[str]:
    old, new = (
        {check.name: check for check in grade.checks} if (grade := store.verdict(verdict)) else {}
        for verdict in verdicts
    )
    for name, check in new.items():
        earned = check.points * (check.outcome == "passed")
        if name not in old:
            yield f'new check "{check.title}" earns {points(earned)}'
        elif earned != (had := old[name].points * (old[name].outcome == "passed")):
            yield f'"{check.title}" earns {points(earned)}, not {points(had)}'
    yield from (f'"{check.title}" is gone' for name, check in old.items() if name not in new)
