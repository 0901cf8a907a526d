"""Recording what a person decides."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from numgrade.grading.folder import claim, require_results
from numgrade.marks.book import Book, make_book
from numgrade.marks.decisions import Decision, add_decisions, replace_decisions
from numgrade.marks.open_questions import EDITED_TABLES
from numgrade.model.errors import UsageError
from numgrade.model.people import Person
from numgrade.reports.publish import set_aside
from numgrade.workflow.courses import course_to_show_with
from numgrade.workflow.report import Summary, read_book, report


def adjust(
    out: Path,
    decide: Callable[[Book], Sequence[Decision]] = lambda book: (),
    undo: Sequence[str] = (),
    roster: Sequence[Person] | None = None,
    entered: Path | None = None,
) -> Summary:
    """Record decisions, undo some, or store a roster, and bring the pages and tables up to date.

    `entered` is the table that the decisions come from.
    """
    require_results(out)
    with claim(out) as store:
        book = before = read_book(store)
        decided = decide(book)
        undone = [decision for decision in book.decisions if decision.code in undo]
        if unknown := set(undo) - {decision.code for decision in undone}:
            raise UsageError(f"No decision is called {min(unknown)}, or it has been undone. See --list.")
        replace_decisions(out, dict.fromkeys(undone))
        add_decisions(out, decided)
        records = book.records
        if roster is not None:
            store.save(
                records := replace(records, roster=tuple(roster), roster_follows=len(records.downloads))
            )
        if entered and any(map(entered.samefile, out.glob(EDITED_TABLES))):
            set_aside(entered, "entered")
            entered = None
        if decided or undone or roster is not None:
            book = make_book(records, [d for d in book.decisions if d not in undone] + list(decided))
        found = report(store, before, book, course_to_show_with(out), entered=entered)
        return Summary(book, found, decided, undone)
