"""The command that tests a course's checks."""

import textwrap
from typing import TYPE_CHECKING, Annotated

import typer

from numgrade.cli.options import CourseDir, Jobs, Names, load, worker_count
from numgrade.model.errors import UsageError

if TYPE_CHECKING:
    from numgrade.course.model import Exercise
    from numgrade.verify.audit import Audit
    from numgrade.verify.mutants import MutationScore

_MOST_LISTED = 20

app = typer.Typer()


@app.command()
def verify(
    names: Names = None,
    seeds: Annotated[int, typer.Option(min=1, metavar="N", help="How many seeds to try.")] = 3,
    mutants: Annotated[
        bool,
        typer.Option("--mutants", help="Instead, list small changes to the reference that no check notices."),
    ] = False,
    jobs: Jobs = None,
    course: CourseDir = None,
) -> None:
    """Test the checks against the reference, the stub and the known solutions."""
    from numgrade.cli.terminal import progress_bar
    from numgrade.grading.scheduler import Scheduler
    from numgrade.verify.audit import verify
    from numgrade.verify.mutants import try_mutants

    loaded = load(course)
    if not (exercises := loaded.exercises(names or ())):
        raise UsageError(f"{loaded.root} has no exercises yet. Add one with numgrade new NAME.")
    failed = False
    # The code is the author's own, so whatever confinement this machine has will do.
    with Scheduler(worker_count(jobs), confined=False, hidden=loaded.secrets) as scheduler:
        if mutants:
            for exercise in exercises:
                with progress_bar() as progress:
                    score = try_mutants(loaded, exercise, scheduler, progress)
                _print_score(exercise, score)
                failed |= bool(score.survivors)
        else:
            for exercise, audit in zip(exercises, verify(loaded, exercises, seeds, scheduler)):
                _print_audit(exercise, audit, seeds)
                failed |= bool(audit.problems)
    raise typer.Exit(int(failed))


def _print_audit(exercise: "Exercise", audit: "Audit", seeds: int) -> None:
    lines = audit.problems[:_MOST_LISTED]
    if more := audit.problems[_MOST_LISTED:]:
        lines.append(f"and {len(more)} more")
    on_seeds = "" if exercise.notebook else f" on {seeds} seed{'s' * (seeds != 1)}"
    _print(exercise, f"{audit.graded} gradings{on_seeds}", lines)


def _print_score(exercise: "Exercise", score: "MutationScore") -> None:
    lines = []
    for survivor in score.survivors:
        shown = list(survivor.mutant.diff)
        if example := survivor.example:
            parts = {"call": example.call, "reference": example.expected, "mutant": example.got}
            shown += [f"{name}: {textwrap.shorten(text, 400)}" for name, text in parts.items()]
        lines.append(f"{survivor.place}: this change {survivor.problem}")
        lines += [f"    {line}" for line in shown]
    counts = f"{score.caught} caught, {score.alike} like the reference, {len(score.survivors)} survived"
    _print(exercise, f"of its mutants, {counts}", lines)


def _print(exercise: "Exercise", heading: str, problems: list[str]) -> None:
    print(f"{'FAILED' if problems else 'ok':6} {exercise.name}: {heading}", *problems, sep="\n  ", flush=True)
