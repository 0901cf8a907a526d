"""How every command begins and ends: reading the marks, and then reporting what has changed and what is open."""

from collections.abc import Callable, Sequence
from concurrent.futures import Future
from dataclasses import astuple, dataclass
from pathlib import Path

from numgrade.course.model import Course
from numgrade.grading.store import Store
from numgrade.marks.adjustments import completed
from numgrade.marks.book import Book, make_book
from numgrade.marks.changes import MarkChange, as_reported, changes
from numgrade.marks.decisions import Decision, read_decisions, replace_decisions
from numgrade.model.writing import write_whole
from numgrade.render.spreadsheet import to_csv
from numgrade.reports.publish import publish


@dataclass(frozen=True)
class Summary:
    book: Book
    changes: list[MarkChange]
    decided: Sequence[Decision] = ()
    undone: Sequence[Decision] = ()
    graded: int = 0
    unchanged: int = 0


def read_book(store: Store, preview: bool = False) -> Book:
    """Entries that were typed into decisions.toml are completed first, before other work can come in."""
    book = make_book(store.load(), read_decisions(store.folder))
    if not (whole := completed(book)):
        return book
    if not preview:
        replace_decisions(store.folder, whole)
    return make_book(book.records, [whole.get(decision, decision) for decision in book.decisions])


def changes_since(before: Book, book: Book, store: Store) -> list[MarkChange]:
    """Those since the last report. `before` is what this command found.

    It may hold marks from the marking page that no report has seen, and a change of those is listed too.
    """
    reported = store.reported()
    found = changes(reported, book, store)
    if before is not book and (unreported := as_reported(before)) != reported:
        listed = {astuple(change)[:4] for change in found}
        later = changes(unreported, book, store)
        found += [change for change in later if not change.was_open and astuple(change)[:4] not in listed]
    return found


def report(
    store: Store,
    before: Book,
    book: Book,
    course: Course,
    submit: Callable[..., Future] | None = None,
    entered: Path | None = None,
) -> list[MarkChange]:
    """Brings the pages and tables up to date, and returns the changes since the last report."""
    found = changes_since(before, book, store)
    if found:
        rows = (astuple(change)[:5] for change in found)
        write_whole(
            store.folder / "changes.csv", to_csv([["student", "exercise", "before", "after", "why"], *rows])
        )
    publish(store, book, course, submit, entered)
    store.save_reported(as_reported(book))  # Last, so that a command that is killed reports them again.
    return found
