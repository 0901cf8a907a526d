"""The commands that start a course and hand it out."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from numgrade.cli.options import CourseDir, Lang, Names, load

app = typer.Typer()


class Format(StrEnum):
    PY = "py"
    NOTEBOOK = "notebook"


@app.command("list")
def list_exercises(course: CourseDir = None) -> None:
    """Show the exercises in teaching order, with their functions and points."""
    from numgrade.cli.terminal import print_exercises
    from numgrade.grading.plan import make_plan

    loaded = load(course)
    print_exercises(
        [(exercise, make_plan(exercise, loaded.seed).max_score) for exercise in loaded.exercises()]
    )


@app.command()
def handout(
    out: Path, names: Names = None, lang: Lang = None, format: Format = Format.PY, course: CourseDir = None
) -> None:
    """Write what students get: a folder per exercise."""
    from numgrade.course.handout import write_handout

    loaded = load(course)
    exercises = loaded.exercises(names or ())
    write_handout(exercises, out, str(lang or loaded.language), str(format))
    print(f"Wrote {', '.join(exercise.name for exercise in exercises)} to {out}.")


@app.command()
def init(
    folder: Annotated[Path, typer.Argument(metavar="DIR")], names: Names = None, course: CourseDir = None
) -> None:
    """Start a course of your own: empty, or with copies of the exercises that -e names."""
    from numgrade.course.scaffold import start_course

    start_course(folder, load(course), names or ())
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
