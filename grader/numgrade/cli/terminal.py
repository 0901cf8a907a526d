"""What the commands show while they work, and when they are done."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from numgrade.model.messages import printable

if TYPE_CHECKING:
    from numgrade.marks.book import Book
    from numgrade.marks.decisions import Decision
    from numgrade.marks.term import Summary

_MOST_LISTED = 20
_FEW = 10  # Works, which are done before a bar could tell anything.


@contextmanager
def progress_bar() -> Iterator[Callable[[int, int], None]]:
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
                bars.append((bar, bar.add_task("Grading")))
            bar, task = bars[0]
            bar.update(task, completed=done, total=total)

        yield update


def print_run(summary: "Summary", out: Path, preview: bool) -> int:
    """Returns the exit status."""
    book = summary.book
    students, works = _counted(len(book.students), "student"), _counted(summary.graded, "work")
    print(f"{students}: {works} graded, {summary.unchanged} unchanged.")
    if preview:
        _print_changes("Would change", summary, None)
        print("This was a preview: no mark has changed." if summary.changes else "No score would change.")
        return 0
    _print_changes("Changed, as changes.csv lists", summary, _MOST_LISTED)
    needs_a_person = _print_open(summary)
    if book.uncertain:
        print(
            f"Only some handed in {', '.join(book.uncertain)}, or it came after the others. Before you export, "
            "name the assignment's exercises with numgrade assignment -e."
        )
    print(f"Open {out.resolve() / 'index.html'}")
    return int(needs_a_person)


def print_adjusted(summary: "Summary") -> None:
    _print_list("Decided", list(map(_decision, summary.decided)))
    _print_list("Undone", list(map(_decision, summary.undone)))
    _print_changes("Changed", summary, _MOST_LISTED)
    _print_open(summary)
    print("The pages and tables are up to date.")


def print_assignment(book: "Book") -> None:
    policy = book.policy
    print(f"Exercises: {', '.join(name + ' (unsure)' * (name in book.uncertain) for name in book.exercises)}")
    print(f"Due: {policy.due or 'as the downloads say'}")
    print(f"Late work loses: {policy.late_penalty:g}% of the points, and {policy.daily_penalty:g}% a day")
    print(f"Roster: {_counted(len(book.records.roster), 'student') if book.records.roster else 'none'}")
    print(f"Those in no download get: {'a zero' if policy.absent == 'zero' else 'no score'}")


def print_decisions(book: "Book", name: str, exercise: str) -> None:
    """All decisions, or one student's with their attempts."""
    from numgrade.marks.changes import worded
    from numgrade.marks.pages import where

    student = book.find(name)[1][0] if name else None
    decisions = [d for d in (student or book).decisions if not exercise or d.exercise in ("", exercise)]
    _print_list("Decisions", list(map(_decision, decisions)), None)
    if not decisions:
        print("No decisions.")
    if not student:
        return
    for shown in book.counted([exercise]) if exercise else book.exercises:
        mark, scores = student.marks[shown], book.exercises[shown].scores
        print(f"{shown}: {worded(mark)}")
        for attempt in student.attempts(shown):
            score = scores.get(attempt.work)
            facts = [
                f"{score.points:g} from the checks" if score and score.points is not None else "no score",
                attempt.stamp.time,
                "late" * bool(attempt.stamp.late),
                where(attempt, book),
                "(this one counts)" * (attempt is mark.attempt),
            ]
            print(printable(f"  {attempt.content}  {'  '.join(filter(None, facts))}"))


def _print_changes(heading: str, summary: "Summary", most: int | None) -> None:
    lines = [f"{c.student}, {c.exercise}: from {c.before} to {c.after} ({c.why})" for c in summary.changes]
    _print_list(heading, lines, most)


def _print_open(summary: "Summary") -> bool:
    """Returns whether something needs a person."""
    from numgrade.marks.marking import AWAITS_MARKING

    book = summary.book
    marks = [(f"{s.label}, {name}", mark) for s in book.students for name, mark in s.marks.items()]
    attention = [f"{which}: {m.reason}" for which, m in marks if m.reason not in (None, AWAITS_MARKING)]
    _print_list("Needs attention", attention)
    if unmarked := sum(mark.reason == AWAITS_MARKING for _, mark in marks):
        print(f"Written answers wait for marks in {_counted(unmarked, 'work')}: see answers.html.")
    _print_list("Please check", [f"{which}: {mark.notice}" for which, mark in marks if mark.notice])
    _print_list("Late", [which for which, mark in marks if mark.late])
    _print_list("On the roster, but in no download", [s.label for s in book.students if s.absent])
    _print_list("Decisions that fit no student or exercise", list(map(_decision, book.unplaced)))
    for copy in summary.set_aside:
        print(f"An edited table is kept as {copy}. Its marks count only once numgrade adjust has them.")
    return bool(attention or unmarked or book.unplaced or summary.set_aside)


def _decision(decision: "Decision") -> str:
    shown = {name: value for name, value in decision.fields.items() if name not in ("id", "about")}
    return f"{decision.code}  {', '.join(f'{name} {value}' for name, value in shown.items())}"


def _print_list(heading: str, lines: Sequence[str], most: int | None = _MOST_LISTED) -> None:
    if lines:
        print(f"{heading} ({len(lines)}):", *(f"  {printable(line)}" for line in lines[:most]), sep="\n")
    if most and len(lines) > most:
        print(f"  and {len(lines) - most} more")


def _counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"
