"""The commands that record what a person decides."""

from dataclasses import replace
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from numgrade.cli.options import Names, Out
from numgrade.model.errors import UsageError

if TYPE_CHECKING:
    from numgrade.marks.book import Book
    from numgrade.marks.decisions import Decision

app = typer.Typer()


class Attempts(StrEnum):
    ASK = "ask"
    BETTER = "better"
    LAST = "last"


@app.command()
def adjust(
    out: Out,
    student: Annotated[str, typer.Argument(metavar="[STUDENT]", help="A name, id, login or group.")] = "",
    exercise: Annotated[
        str, typer.Option("--exercise", "-e", metavar="NAME", help="Needed if there are several.")
    ] = "",
    part: Annotated[str, typer.Option("--part", metavar="PART", help="Mark this written answer.")] = "",
    check: Annotated[str, typer.Option(metavar="NAME", help="Give the score for this check alone.")] = "",
    score: Annotated[
        str | None, typer.Option(metavar="N", help="Your score, before any late penalty.")
    ] = None,
    bonus: Annotated[str | None, typer.Option(metavar="N", help="Points on top of their score.")] = None,
    excuse: Annotated[
        bool, typer.Option("--excuse", help="Leave the exercise, or all, out of their total.")
    ] = False,
    extension: Annotated[str, typer.Option(metavar="DATE", help="Their own due date.")] = "",
    attempt: Annotated[str, typer.Option(metavar="CODE", help="The attempt that counts; see --list.")] = "",
    days_late: Annotated[
        int | None, typer.Option(min=0, metavar="N", help="How late their work was.")
    ] = None,
    accept: Annotated[
        str, typer.Option(metavar="CAUSE", help="Answer a question, for them or for everyone.")
    ] = "",
    same_as: Annotated[
        str, typer.Option(metavar="STUDENT", help="Their work is really this student's.")
    ] = "",
    reason: Annotated[str, typer.Option(metavar="TEXT", help="The student reads it.")] = "",
    marker: Annotated[str, typer.Option(metavar="NAME", help="Your name, kept with the decision.")] = "",
    table: Annotated[
        Path | None, typer.Option("--from", metavar="FILE", help="Enter a CSV file of decisions.")
    ] = None,
    undo: Annotated[list[str] | None, typer.Option(metavar="CODE", help="Take a decision back.")] = None,
    listing: Annotated[
        bool, typer.Option("--list", help="List the decisions, and a student's attempts.")
    ] = False,
) -> None:
    """Answer a question, or give a score, extension or excusal. Alone, it applies edits of decisions.toml."""
    from numgrade.cli import terminal
    from numgrade.marks.adjustments import Adjustment, decide, number
    from numgrade.marks.decision_table import decide_table
    from numgrade.workflow.adjust import adjust

    points = None if score is None else number(score)
    asked = Adjustment(
        student, exercise, part, points, excuse, extension, attempt, days_late, accept, same_as, reason
    )
    asked = replace(asked, check=check, bonus=None if bonus is None else number(bonus))
    decides = asked != (Adjustment(student, exercise) if listing else Adjustment(""))
    if [decides, bool(table), bool(undo), listing].count(True) > 1:
        raise UsageError("Give one of a decision, --from, --undo and --list.")

    def decisions(book: "Book") -> "list[Decision]":
        if table:
            return decide_table(table, book, marker)
        return decide(replace(asked, marker=marker), book) if decides else []

    summary = adjust(out, decisions, undo or (), entered=table)
    if listing:
        terminal.print_changes(summary.changes)
        terminal.print_decisions(summary.book, student, exercise)
    else:
        terminal.print_adjusted(summary)
    raise typer.Exit(terminal.print_questions(summary.book, out))


@app.command()
def mark(
    out: Out,
    port: Annotated[int, typer.Option(min=0, max=65535, metavar="N", help="Default: any free one.")] = 0,
    browser: Annotated[bool, typer.Option(help="Open the page in this machine's browser.")] = True,
) -> None:
    """Mark written answers and settle open questions, on a local page."""
    from numgrade.cli import terminal
    from numgrade.marking.server import open_in_browser, serving, wait_until_stopped
    from numgrade.workflow.adjust import adjust

    with serving(out, port) as address:
        print(
            f"Open {address}\nEach mark is saved at once. Ctrl-C ends this, and updates the students' pages.",
            flush=True,
        )
        if browser:
            open_in_browser(address, out)
        wait_until_stopped()
    summary = adjust(out)
    terminal.print_changes(summary.changes)
    raise typer.Exit(terminal.print_questions(summary.book, out))


@app.command()
def assignment(
    out: Out,
    names: Names = None,
    due: Annotated[
        str | None, typer.Option(metavar="DATE", help="Such as 2026-03-01 or 2026-03-01T17:00.")
    ] = None,
    zone: Annotated[
        str | None, typer.Option(metavar="NAME", help="Such as America/New_York. Default: this machine's.")
    ] = None,
    late_penalty: Annotated[
        float | None, typer.Option(min=0, max=100, metavar="PERCENT", help="Of the points, for late work.")
    ] = None,
    daily_penalty: Annotated[
        float | None, typer.Option(min=0, max=100, metavar="PERCENT", help="Besides, for each day begun.")
    ] = None,
    roster: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", help="A gradebook that lists the class, or a section."),
    ] = None,
    zero_absent: Annotated[
        bool | None, typer.Option("--zero-absent/--blank-absent", help="For those in no download.")
    ] = None,
    attempts: Annotated[
        Attempts | None, typer.Option(help="Which counts, where nothing says which is the later.")
    ] = None,
) -> None:
    """Show or set what holds for everyone: the exercises, due date, penalty and roster."""
    from numgrade.cli import terminal
    from numgrade.lms import read_roster
    from numgrade.marks.adjustments import decide_settings
    from numgrade.workflow.adjust import adjust

    settings = {
        "exercises": tuple(sorted(set(names))) if names else None,
        "due": due,
        "zone": zone,
        "late_penalty": late_penalty,
        "daily_penalty": daily_penalty,
        "absent": None if zero_absent is None else "zero" if zero_absent else "blank",
        "attempts": attempts and str(attempts),
    }
    people = [person for file in roster for person in read_roster(file)] if roster else None
    summary = adjust(out, lambda book: decide_settings(settings, book), roster=people)
    terminal.print_changes(summary.changes)
    terminal.print_assignment(summary.book)
    raise typer.Exit(terminal.print_questions(summary.book, out))
