"""What the commands show while they work, and when they are done."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from numgrade.model.messages import printable

if TYPE_CHECKING:
    from numgrade.marks.book import Book
    from numgrade.marks.changes import MarkChange
    from numgrade.marks.decisions import Decision
    from numgrade.marks.open_questions import OpenQuestion
    from numgrade.workflow.report import Summary

_MOST_LISTED = 20
_MOST_WITH_COMMANDS = 3  # Students under one question. The class report has everyone's.
_FEW = 10  # Works, which are done before a bar could tell anything.


@contextmanager
def progress_bar(label: str = "Grading") -> Iterator[Callable[[int, int], None]]:
    with ExitStack() as shown:
        bars: list = []

        def update(done: int, total: int) -> None:
            if total <= _FEW:
                return
            if not bars:  # Not before, so that a usage error is the only line.
                from rich.console import Console
                from rich.progress import MofNCompleteColumn, Progress

                columns = (*Progress.get_default_columns(), MofNCompleteColumn())
                bar = shown.enter_context(
                    Progress(*columns, console=Console(stderr=True), refresh_per_second=4)
                )
                bars.append((bar, bar.add_task(label)))
            bar, task = bars[0]
            bar.update(task, completed=done, total=total)

        yield update


def print_run(summary: "Summary", out: Path, preview: bool) -> int:
    """Returns the exit status."""
    book = summary.book
    students, works = _counted(len(book.students), "student"), _counted(summary.graded, "work")
    print(f"{students}: {works} graded, {summary.unchanged} unchanged.")
    if preview:
        _print_list("Would change", list(map(_change, summary.changes)), None)
        print("This was a preview: no mark has changed." if summary.changes else "No score would change.")
        return 0
    print_changes(summary.changes)
    _print_late_and_absent(book)
    print(f"Open {out.resolve() / 'index.html'}")
    return print_questions(book, out)


def print_adjusted(summary: "Summary") -> None:
    _print_list("Decided", list(map(_decision, summary.decided)))
    _print_list("Undone", list(map(_decision, summary.undone)))
    print_changes(summary.changes)
    if not (summary.decided or summary.undone or summary.changes):
        print("Nothing new was decided, and no mark has changed.")


def print_assignment(book: "Book") -> None:

    policy = book.policy
    print(f"Exercises: {', '.join(name + ' (unsure)' * (name in book.uncertain) for name in book.exercises)}")
    print(f"Due: {policy.due or 'not set'}, in the time zone {policy.zone_name}")
    print(f"Late work loses: {policy.late_penalty:g}% of the points, and {policy.daily_penalty:g}% a day")
    if policy.due and {"canvas", "moodle"} & {hand_in.person.system for hand_in in book.records.hand_ins}:
        print(
            "That date is not used for work from Canvas or Moodle, which say what is late by their own dates."
        )
    print(
        f"Of attempts in no known order, this counts: {'you decide' if policy.attempts == 'ask' else policy.attempts}"
    )
    print(f"Roster: {'stored' if book.records.roster else 'none'}")
    print(f"Those in no download get: {'a zero' if policy.absent == 'zero' else 'no score'}")
    _print_late_and_absent(book)


def print_decisions(book: "Book", name: str, exercise: str) -> None:
    """All decisions, or one student's with their attempts."""
    from numgrade.marks.changes import worded
    from numgrade.reports.pages import where

    student = book.members(book.find(name))[0] if name else None
    decisions = [d for d in (student or book).decisions if not exercise or d.exercise in ("", exercise)]
    _print_list("Decisions", list(map(_decision, decisions)), None)
    if not decisions:
        print("No decisions.")
    if not student:
        return
    for shown in book.counted([exercise]) if exercise else book.exercises:
        mark, scores = student.marks[shown], book.exercises[shown].scores
        print(f"{shown}: {worded(mark)}")
        for attempt in student.who.attempts(shown):
            score = scores.get(attempt.work)
            facts = [
                f"{score.points:g} from the checks" if score and score.points is not None else "no score",
                attempt.stamp.time,
                "late" * bool(attempt.stamp.late),
                where(attempt, book),
                attempt.file,
                "(this one counts)" * (attempt is mark.attempt and bool(mark.checked)),
            ]
            print(printable(f"  {attempt.content}  {'  '.join(filter(None, facts))}"))


def print_changes(changes: Sequence["MarkChange"]) -> None:
    """Every change of a settled mark is shown, however many there are."""
    _print_list("Changed, as changes.csv lists", [_change(c) for c in changes if not c.was_open], None)
    _print_list("Settled", [_change(change) for change in changes if change.was_open])


def print_questions(book: "Book", out: Path, exercises: Sequence[str] = ()) -> int:
    """Every command on an output folder ends with this. Returns the exit status."""
    from numgrade.marks.open_questions import open_questions

    asked = open_questions(book, out, exercises)
    if asked:
        print(
            f"Open questions ({len(asked)}). In a command, N is a number and TEXT a reason that the student reads."
        )
    for number, each in enumerate(asked, 1):
        print(*map(printable, _question(number, each, out)), sep="\n")
    return int(bool(asked))


def _question(number: int, asked: "OpenQuestion", out: Path) -> Iterator[str]:
    yield f"{number}. {asked.question.text}"
    if names := [f"{student.label} ({exercise})" for student, exercise in asked.marks]:
        more = f", and {len(names) - _MOST_LISTED} more" * (len(names) > _MOST_LISTED)
        yield f"   Open for {', '.join(names[:_MOST_LISTED])}{more}"
    commands = list(asked.commands_for_all(out))
    for student, exercise in asked.marks[:_MOST_WITH_COMMANDS]:
        commands += asked.commands_for(student, exercise, out)
    yield from (f"   {text}: {command}" for text, command in commands)


def _print_late_and_absent(book: "Book") -> None:
    _print_list(
        "Late", [f"{s.label}, {name}" for s in book.students for name, m in s.marks.items() if m.late]
    )
    _print_list("On the roster, but in no download", [s.label for s in book.students if s.absent])


def _change(change: "MarkChange") -> str:
    return f"{change.student}, {change.exercise}: from {change.before} to {change.after} ({change.why})"


def _decision(decision: "Decision") -> str:
    shown = {name: value for name, value in decision.fields.items() if name not in ("id", "about", "table")}
    return f"{decision.code}  {', '.join(f'{name} {value}' for name, value in shown.items())}"


def _print_list(heading: str, lines: Sequence[str], most: int | None = _MOST_LISTED) -> None:
    if lines:
        print(f"{heading} ({len(lines)}):", *(f"  {printable(line)}" for line in lines[:most]), sep="\n")
    if most and len(lines) > most:
        print(f"  and {len(lines) - most} more")


def _counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"
