"""What the commands show while they work, and when they are done."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

if TYPE_CHECKING:
    from numgrade.course.model import Exercise
    from numgrade.grading.job import Summary
    from numgrade.verify.trials import Trial

_MOST_LISTED = 20


@contextmanager
def progress_bar() -> Iterator[Callable[[int, int], None]]:
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    progress = Progress(*columns, console=Console(stderr=True), refresh_per_second=4)
    task = progress.add_task("Grading")
    with ExitStack() as shown:

        def update(done: int, total: int) -> None:
            progress.update(task, completed=done, total=total)
            if not progress.live.is_started:  # Not before, so that a usage error is the only line.
                shown.enter_context(progress)

        yield update


def print_summary(summary: "Summary", out: Path) -> None:
    students, results = _counted(summary.students, "student"), _counted(summary.graded, "result")
    print(f"{students}: {results} written, {summary.unchanged} unchanged.")
    if summary.attention:
        print(f"Needs attention ({len(summary.attention)}):")
        for student, exercise, reason in sorted(summary.attention, key=lambda entry: entry[:2])[
            :_MOST_LISTED
        ]:
            print(f"  {student}, {exercise}: {reason}")
    print(f"Open {out.resolve() / 'index.html'}")


def print_trials(trials: Iterable[tuple["Exercise", "Trial"]], seeds: int) -> int:
    """Returns the exit status."""
    status = 0
    for exercise, trial in trials:
        verdict = "FAILED" if trial.problems else "ok"
        print(
            f"{verdict:6} {exercise.name}: {trial.graded} gradings on {_counted(seeds, 'seed')}", flush=True
        )
        for problem in trial.problems[:_MOST_LISTED]:
            print(f"  {problem}")
        status |= bool(trial.problems)
    return status


def _counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"
