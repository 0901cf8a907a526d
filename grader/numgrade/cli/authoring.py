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


class Kind(StrEnum):
    FUNCTION = "function"
    CLASS = "class"
    VARIABLES = "variables"
    WRITTEN = "written"


@app.command("list")
def list_exercises(course: CourseDir = None) -> None:
    """Show the exercises in teaching order, with their points and what they ask for."""
    from numgrade.course.points import stated_points

    loaded = load(course)
    rows = [("exercise", "points", "asks for")]
    for exercise in loaded.outline():
        if (points := stated_points(exercise)) is None:
            from numgrade.grading.planning import make_plan

            points = make_plan(exercise, loaded.seed).max_score + exercise.written_points
        rows.append((exercise.name, f"{points:g}", ", ".join([*exercise.names, *exercise.written])))
    width = max(len(row[0]) for row in rows)
    for name, worth, asked in rows:
        print(f"{name:{width}}  {worth:>6}  {asked}")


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
    kind: Annotated[
        Kind, typer.Option(help="What students write; variables come with a data file.")
    ] = Kind.FUNCTION,
    course: Annotated[Path | None, typer.Option(metavar="DIR", help="Default: this folder.")] = None,
) -> None:
    """Add a small working exercise to your course, to be edited."""
    from numgrade.course.scaffold import add_exercise

    print(*add_exercise(course, name, str(kind)), sep="\n")
    print(f"Edit these files. Then, in the course's folder: numgrade verify -e {name}")
