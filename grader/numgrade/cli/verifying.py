"""The command that tests a course's checks."""

from typing import Annotated

import typer

from numgrade.cli.options import CourseDir, Jobs, Names, load, worker_count

app = typer.Typer()


@app.command()
def verify(
    names: Names = None,
    seeds: Annotated[int, typer.Option(min=1, metavar="N", help="How many seeds to try.")] = 3,
    jobs: Jobs = None,
    course: CourseDir = None,
) -> None:
    """Test the checks against the reference, the stub and the known solutions."""
    from numgrade.cli.terminal import print_trials
    from numgrade.verify.run import verify

    loaded = load(course)
    raise typer.Exit(
        print_trials(verify(loaded, loaded.exercises(names or ()), seeds, worker_count(jobs)), seeds)
    )
