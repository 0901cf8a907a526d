"""The commands of an instructor's week."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from numgrade.cli.options import CourseDir, Jobs, Lang, Names, Unconfined, load, worker_count

if TYPE_CHECKING:
    from numgrade.grading.job import Job

app = typer.Typer()


@app.command()
def demo(
    folder: Annotated[Path, typer.Argument(metavar="[DIR]")] = Path("demo"),
    lang: Lang = None,
    course: CourseDir = None,
) -> None:
    """Hand out and grade a small sample class."""
    from numgrade.cli.demo import prepare_demo
    from numgrade.grading.job import Job
    from numgrade.sandbox.selftest import can_confine

    loaded = load(course)
    language = str(lang or loaded.language)
    submissions = prepare_demo(loaded, folder, language)
    print(f"Wrote a handout to {folder / 'handout'} and a sample class to {submissions}.")
    _grade(
        Job(
            loaded,
            submissions,
            folder,
            loaded.seed,
            language,
            min(worker_count(None), 2),
            confined=can_confine(),
        )
    )


@app.command()
def grade(
    submissions: Annotated[Path, typer.Argument(help="A folder per student, or an LMS download.")],
    out: Annotated[
        Path, typer.Option(metavar="DIR", help="Where results go. Run again to resume or regrade.")
    ],
    names: Names = None,
    seed: Annotated[int | None, typer.Option(metavar="N", help="Default: the course's seed.")] = None,
    jobs: Jobs = None,
    lang: Lang = None,
    unconfined: Unconfined = False,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Grade on this Dask cluster.")
    ] = None,
    course: CourseDir = None,
) -> None:
    """Grade a class. Without -e, on the exercises that anyone handed in."""
    from numgrade.grading.job import Job
    from numgrade.lms import LAYOUTS

    loaded = load(course)
    seed, language = loaded.seed if seed is None else seed, str(lang or loaded.language)
    job = Job(
        loaded,
        submissions,
        out,
        seed,
        language,
        worker_count(jobs),
        names or (),
        not unconfined,
        scheduler,
        LAYOUTS,
    )
    raise typer.Exit(_grade(job))


def _grade(job: "Job") -> int:
    from numgrade.cli.terminal import print_summary, progress_bar
    from numgrade.grading.run import grade_class

    with progress_bar() as progress:
        summary = grade_class(job, progress)
    print_summary(summary, job.out)
    return int(bool(summary.attention))
