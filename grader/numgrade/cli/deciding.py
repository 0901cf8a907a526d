"""The commands that record what a person decides."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from numgrade.cli.options import Names, Out
from numgrade.model.errors import UsageError

if TYPE_CHECKING:
    from numgrade.marks.book import Book
    from numgrade.marks.decisions import Decision

app = typer.Typer()


@app.command()
def adjust(
    out: Out,
    student: Annotated[str, typer.Argument(metavar="[STUDENT]", help="A name, id, login or group.")] = "",
    exercise: Annotated[
        str, typer.Option("--exercise", "-e", metavar="NAME", help="Needed if there are several.")
    ] = "",
    part: Annotated[str, typer.Option("--part", metavar="PART", help="Mark this written answer.")] = "",
    score: Annotated[
        float | None, typer.Option(metavar="N", help="Your score, before any late penalty.")
    ] = None,
    excuse: Annotated[
        bool, typer.Option("--excuse", help="Leave the exercise, or all, out of their total.")
    ] = False,
    extension: Annotated[str, typer.Option(metavar="DATE", help="Their own due date.")] = "",
    attempt: Annotated[str, typer.Option(metavar="CODE", help="The attempt that counts; see --list.")] = "",
    reason: Annotated[str, typer.Option(metavar="TEXT", help="The student reads it.")] = "",
    table: Annotated[
        Path | None, typer.Option("--from", metavar="FILE", help="Enter a CSV file of decisions.")
    ] = None,
    undo: Annotated[list[str] | None, typer.Option(metavar="CODE", help="Take a decision back.")] = None,
    listing: Annotated[
        bool, typer.Option("--list", help="List the decisions, and a student's attempts.")
    ] = False,
) -> None:
    """Give a score, an extension or an excusal. Alone, it applies your edits of decisions.toml."""
    from numgrade.cli import terminal
    from numgrade.marks import adjusting, term
    from numgrade.marks.book import read_marks

    request = adjusting.Request(student, exercise, part, score, excuse, extension, attempt, reason)
    asked = request != adjusting.Request(student, exercise) if listing else request != adjusting.Request("")
    if [asked, bool(table), bool(undo), listing].count(True) > 1:
        raise UsageError("Give one of a decision, --from, --undo and --list.")
    if asked and not student:
        raise UsageError("Say which student, after the folder.")
    if listing:
        terminal.print_decisions(read_marks(out), student, exercise)
        return

    def decide(book: "Book") -> "list[Decision]":
        return (
            adjusting.decide_table(table, book) if table else adjusting.decide(request, book) if asked else []
        )

    terminal.print_adjusted(term.adjust(out, decide, undo or (), entered=table))


@app.command()
def assignment(
    out: Out,
    names: Names = None,
    due: Annotated[str, typer.Option(metavar="DATE", help="Such as 2026-03-01 or 2026-03-01T17:00.")] = "",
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
) -> None:
    """Show or set what holds for everyone: the exercises, due date, penalty and roster."""
    from numgrade.cli import terminal
    from numgrade.lms import read_roster
    from numgrade.marks import adjusting, term

    settings = {
        "exercises": tuple(sorted(set(names))) if names else None,
        "due": due or None,
        "late_penalty": late_penalty,
        "daily_penalty": daily_penalty,
        "absent": None if zero_absent is None else "zero" if zero_absent else "blank",
    }
    people = [person for file in roster for person in read_roster(file)] if roster else None
    summary = term.adjust(out, lambda book: adjusting.decide_settings(settings, book), roster=people)
    terminal.print_adjusted(summary)
    terminal.print_assignment(summary.book)
