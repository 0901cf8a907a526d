"""The command that tests a course's checks."""

import textwrap
from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

import typer

from numgrade.cli.options import CourseDir, Jobs, Names, load, worker_count
from numgrade.model.errors import UsageError

if TYPE_CHECKING:
    from numgrade.course.model import Course, Exercise
    from numgrade.verify.mutants import Census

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
    from numgrade.cli.terminal import print_trials
    from numgrade.verify.run import verify

    loaded = load(course)
    if not (exercises := loaded.exercises(names or ())):
        raise UsageError(f"{loaded.root} has no exercises yet. Add one with numgrade new NAME.")
    if mutants:
        raise typer.Exit(_verify_mutants(loaded, exercises, worker_count(jobs)))
    raise typer.Exit(print_trials(verify(loaded, exercises, seeds, worker_count(jobs)), seeds))


def _verify_mutants(course: "Course", exercises: Sequence["Exercise"], jobs: int) -> int:
    """Returns the exit status."""
    from numgrade.cli.terminal import progress_bar
    from numgrade.grading.local import LocalWorkers
    from numgrade.verify.mutants import try_mutants
    from numgrade.verify.run import terms_for

    status, terms = 0, terms_for(course)
    with LocalWorkers(jobs) as workers:
        for exercise in exercises:
            with progress_bar() as progress:
                census = try_mutants(course, exercise, workers, terms, progress)
            _print_census(exercise, census)
            status |= bool(census.survivors)
    return status


def _print_census(exercise: "Exercise", census: "Census") -> None:
    counts = f"{census.caught} caught, {census.alike} like the reference, {len(census.survivors)} survived"
    print(f"{'FAILED' if census.survivors else 'ok':6} {exercise.name}: of its mutants, {counts}", flush=True)
    for survivor in census.survivors:
        mutant, evidence = survivor.mutant, survivor.evidence
        if isinstance(evidence, str):
            problem, shown = f"cannot be graded. {evidence}", {}
        else:
            problem = "gets full marks. Add a case like this one, if the statement covers it."
            shown = {"call": evidence.call, "reference": evidence.expected, "mutant": evidence.got}
        print(f"  {exercise.reference}:{mutant.line}: this change {problem}")
        for line in [
            *mutant.diff,
            *(f"{name}: {textwrap.shorten(text, 400)}" for name, text in shown.items()),
        ]:
            print(f"      {line}", flush=True)
