"""The `numgrade` command. Each command imports what it needs itself, so that `--help` is instant."""

import os
import sys
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from numgrade import __version__
from numgrade.errors import UsageError

if TYPE_CHECKING:
    from numgrade.course.model import Course
    from numgrade.grading.job import Job

app = typer.Typer(
    help="An autograder that judges how a numerical answer was computed.\n\n"
    "Exit status: 0 done, 1 something needs a person, 2 wrong usage.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


class Language(StrEnum):
    EN = "en"
    HANS = "zh-Hans"
    HANT = "zh-Hant"


class Format(StrEnum):
    PY = "py"
    NOTEBOOK = "notebook"


CourseDir = Annotated[
    Path | None,
    typer.Option(
        "--course", metavar="DIR", help="Default: this folder if it is a course, else the bundled one."
    ),
]
Names = Annotated[
    list[str] | None, typer.Option("--exercise", "-e", metavar="NAME", help="An exercise; repeat for more.")
]
Lang = Annotated[Language | None, typer.Option(case_sensitive=False, help="Default: the course's language.")]
Jobs = Annotated[
    int | None, typer.Option(min=1, metavar="N", help="Worker processes. Default: one per core.")
]
Unconfined = Annotated[
    bool, typer.Option("--unconfined", help="Let student code use your files and the network.")
]


def _print_version(asked: bool) -> None:
    if asked:
        print(f"numgrade {__version__}")
        raise typer.Exit


@app.callback()
def options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version.")
    ] = False,
) -> None:
    pass


@app.command()
def demo(
    folder: Annotated[Path, typer.Argument(metavar="[DIR]")] = Path("demo"),
    lang: Lang = None,
    course: CourseDir = None,
) -> None:
    """Hand out and grade a small sample class."""
    from numgrade.demo import prepare_demo
    from numgrade.grading.job import Job
    from numgrade.sandbox.selftest import can_confine

    loaded = _load(course)
    language = str(lang or loaded.language)
    submissions = prepare_demo(loaded, folder, language)
    print(f"Wrote a handout to {folder / 'handout'} and a sample class to {submissions}.")
    _grade(
        Job(loaded, submissions, folder, loaded.seed, language, min(_jobs(None), 2), confined=can_confine())
    )


@app.command("list")
def list_exercises(course: CourseDir = None) -> None:
    """Show the exercises in teaching order, with their functions and points."""
    from numgrade.grading.plan import make_plan
    from numgrade.terminal import print_exercises

    loaded = _load(course)
    print_exercises(
        [(exercise, make_plan(exercise, loaded.seed).max_score) for exercise in loaded.exercises()]
    )


@app.command()
def handout(
    out: Path, names: Names = None, lang: Lang = None, format: Format = Format.PY, course: CourseDir = None
) -> None:
    """Write what students get: a folder per exercise."""
    from numgrade.render.handout import write_handout

    loaded = _load(course)
    exercises = loaded.exercises(names or ())
    write_handout(exercises, out, str(lang or loaded.language), str(format))
    print(f"Wrote {', '.join(exercise.name for exercise in exercises)} to {out}.")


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

    loaded = _load(course)
    seed, language = loaded.seed if seed is None else seed, str(lang or loaded.language)
    job = Job(loaded, submissions, out, seed, language, _jobs(jobs), names or (), not unconfined, scheduler)
    raise typer.Exit(_grade(job))


@app.command()
def export(
    out: Annotated[Path, typer.Argument(help="The --out folder of numgrade grade.")],
    gradebook: Annotated[
        Path, typer.Argument(help="The CSV file that you downloaded from Canvas or Moodle.")
    ],
    to: Annotated[Path, typer.Option(metavar="FILE", help="Where the filled copy goes.")],
    column: Annotated[
        str | None, typer.Option(metavar="NAME", help="The assignment's column, if there are several.")
    ] = None,
    names: Names = None,
    course: Annotated[Path | None, typer.Option(hidden=True)] = None,
) -> None:
    """Fill the totals into a Canvas gradebook or a Moodle worksheet."""
    from numgrade.reports.gradebook import fill_gradebook

    filled = fill_gradebook(out, gradebook, to, column, names or ())
    print(*filled.lines(), f"Upload {to}.", sep="\n")
    raise typer.Exit(int(filled.needs_a_person))


@app.command()
def nbgrader(
    course_dir: Annotated[Path, typer.Argument(help="The nbgrader course's folder.")],
    assignment: Annotated[str, typer.Option(metavar="ID", help="The assignment to write.")],
    names: Names = None,
    lang: Lang = None,
    unconfined: Unconfined = False,
    course: CourseDir = None,
) -> None:
    """Add an assignment, and our configuration, to an nbgrader course."""
    from numgrade.nbgrader.install import install

    loaded = _load(course)
    kept = install(
        loaded,
        loaded.exercises(names or ()),
        course_dir,
        assignment,
        str(lang or loaded.language),
        not unconfined,
    )
    for file in kept:
        print(f"Kept your edited {file}.")
    print(f"Wrote {assignment}. Next, in {course_dir}: nbgrader generate_assignment {assignment}")


@app.command()
def verify(
    names: Names = None,
    seeds: Annotated[int, typer.Option(min=1, metavar="N", help="How many seeds to try.")] = 3,
    jobs: Jobs = None,
    course: CourseDir = None,
) -> None:
    """Test the checks against the reference, the stub and the known solutions."""
    from numgrade.terminal import print_trials
    from numgrade.verify.run import verify

    loaded = _load(course)
    raise typer.Exit(print_trials(verify(loaded, loaded.exercises(names or ()), seeds, _jobs(jobs)), seeds))


@app.command()
def init(
    folder: Annotated[Path, typer.Argument(metavar="DIR")], names: Names = None, course: CourseDir = None
) -> None:
    """Start a course of your own: empty, or with copies of the exercises that -e names."""
    from numgrade.course.scaffold import start_course

    start_course(folder, _load(course), names or ())
    print(f"Started a course in {folder}. Next, in that folder: numgrade new NAME")


@app.command()
def new(
    name: str,
    course: Annotated[Path | None, typer.Option(metavar="DIR", help="Default: this folder.")] = None,
) -> None:
    """Add a small working exercise to your course, to be edited."""
    from numgrade.course.scaffold import add_exercise

    print(*add_exercise(course, name), sep="\n")
    print(f"Edit these files. Then, in the course's folder: numgrade verify -e {name}")


def _load(folder: Path | None) -> "Course":
    from numgrade.course.model import load_course

    return load_course(folder)


def _jobs(asked: int | None) -> int:
    from numgrade.grading.local import available_cores

    if os.name != "posix":
        raise UsageError("Grading needs Linux or macOS. On Windows, run numgrade under WSL.")
    return asked or available_cores()


def _grade(job: "Job") -> int:
    from numgrade.grading.run import grade_class
    from numgrade.terminal import print_summary, progress_bar

    with progress_bar() as progress:
        summary = grade_class(job, progress)
    print_summary(summary, job.out)
    return int(bool(summary.attention))


def main() -> None:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # Our matrices are tiny; threads only cost time.
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    try:
        app()
    except UsageError as error:
        print(f"numgrade: {error}", file=sys.stderr)
        sys.exit(2)
    except OSError as error:
        sys.exit(f"numgrade: {error}. Nothing is lost: mend that, and run the same command again.")
