"""The commands that grade a class."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from numgrade.cli.options import CourseDir, Jobs, Lang, Names, Out, Unconfined, load, worker_count

if TYPE_CHECKING:
    from numgrade.grading.job import Job

app = typer.Typer()

Seed = Annotated[int | None, typer.Option(metavar="N", help="Default: the output folder's secret seed.")]
DaskAddress = Annotated[str | None, typer.Option(metavar="ADDRESS", help="Grade on this Dask cluster.")]
Preview = Annotated[bool, typer.Option("--preview", help="Say whose score would change, and change none.")]


@app.command()
def demo(
    folder: Annotated[Path, typer.Argument(metavar="[DIR]")] = Path("demo"),
    lang: Lang = None,
    course: CourseDir = None,
) -> None:
    """Hand out and grade a small sample class."""
    from numgrade.cli.demo import prepare_demo
    from numgrade.grading.job import Job
    from numgrade.model.errors import UsageError
    from numgrade.sandbox.selftest import can_confine

    loaded = load(course)
    language = str(lang or loaded.language)
    submissions = prepare_demo(loaded, folder, language)
    print(f"Wrote a handout to {folder / 'handout'} and a sample class to {submissions}.")
    jobs = min(worker_count(None), 2)
    job = partial(Job, loaded, submissions, folder, lang=language, jobs=jobs)
    try:
        _grade(job(confined=True))
    except UsageError:
        if can_confine():  # Asked only now, since it starts a server of its own.
            raise
        _grade(job(confined=False))


@app.command()
def grade(
    submissions: Annotated[Path, typer.Argument(help="A folder per student, or an LMS download.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="The assignment's folder, for all its downloads.")],
    names: Names = None,
    seed: Seed = None,
    jobs: Jobs = None,
    lang: Lang = None,
    unconfined: Unconfined = False,
    scheduler: DaskAddress = None,
    course: CourseDir = None,
    preview: Preview = False,
) -> None:
    """Grade a download. Without -e, on the exercises that anyone handed in."""
    from numgrade.grading.job import Job
    from numgrade.lms import LAYOUTS
    from numgrade.workflow.courses import course_to_grade_with

    how = seed, lang and str(lang), worker_count(jobs), names or (), not unconfined, scheduler
    raise typer.Exit(_grade(Job(course_to_grade_with(out, course), submissions, out, *how, LAYOUTS, preview)))


@app.command()
def regrade(
    out: Out,
    names: Names = None,
    seed: Seed = None,
    jobs: Jobs = None,
    lang: Lang = None,
    unconfined: Unconfined = False,
    scheduler: DaskAddress = None,
    course: CourseDir = None,
    preview: Preview = False,
) -> None:
    """Grade the stored work again, and say whose score changed."""
    from numgrade.grading.job import Job
    from numgrade.workflow.courses import course_to_grade_with

    how = seed, lang and str(lang), worker_count(jobs), names or (), not unconfined, scheduler
    raise typer.Exit(_grade(Job(course_to_grade_with(out, course), None, out, *how, preview=preview)))


def _grade(job: "Job") -> int:
    from numgrade.cli.terminal import print_run, progress_bar
    from numgrade.workflow.grade import grade_class

    with progress_bar() as progress:
        summary = grade_class(job, progress)
    return print_run(summary, job.out, job.preview)
