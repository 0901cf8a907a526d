"""The commands that start a course and hand it out."""

import shlex
import textwrap
from collections.abc import Iterator
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from numgrade.cli.options import CourseDir, Lang, Names, load
from numgrade.model.errors import UsageError

if TYPE_CHECKING:
    from numgrade.course.model import Exercise

app = typer.Typer()
OwnCourse = Annotated[Path | None, typer.Option("--course", metavar="DIR", help="Default: this folder.")]


class Format(StrEnum):
    PY = "py"
    NOTEBOOK = "notebook"


class ExerciseKind(StrEnum):
    FUNCTION = "function"
    CLASS = "class"
    VARIABLES = "variables"
    WRITTEN = "written"
    NOTEBOOK = "notebook"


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
        rows.append(
            (exercise.name, f"{points:g}", ", ".join(dict.fromkeys([*exercise.answers, *exercise.written])))
        )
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
        ExerciseKind, typer.Option(help="What students write. A notebook holds a whole homework.")
    ] = ExerciseKind.FUNCTION,
    course: OwnCourse = None,
) -> None:
    """Add a small working exercise to your course, to be edited."""
    from numgrade.course.scaffold import add_exercise

    print(*add_exercise(course, name, str(kind)), sep="\n")
    print(f"Edit these files. Then, in the course's folder: numgrade verify -e {name}")


@app.command("import")
def import_notebooks(
    sources: Annotated[
        list[Path],
        typer.Argument(metavar="SOURCE...", help="A notebook, a folder of them, or an nbgrader course."),
    ],
    name: Annotated[str | None, typer.Option(help="For one notebook. Default: the file's name.")] = None,
    course: OwnCourse = None,
) -> None:
    """Make exercises of notebooks that were written for nbgrader or otter. A new --course is started."""
    from numgrade.course.model import is_course
    from numgrade.course.notebook_import import read_sources, require_free_names, write_exercise
    from numgrade.course.scaffold import own_course, start_course

    root = course or Path()
    found, ungraded = read_sources(sources, root)
    if name and len(found) > 1:
        raise UsageError(f"--name is for one notebook, and these are {len(found)}. Import each by itself.")
    found[0].name = name or found[0].name
    require_free_names(found, root)
    if course and not is_course(course):
        start_course(course, load(None), ())
    own_course(course)
    for one in found:
        file = write_exercise(one, root)
        print(f"{one.source} is now the exercise {one.name}. From here on, edit {file}.")
        for line in [*_described(own_course(course).outline([one.name])[0], list(one.files)), *one.notes]:
            print(f"  {line}")
    for file in ungraded:
        print(f"{file} has nothing to grade, and was left out.")
    print(f"Next: numgrade verify{f' --course {shlex.quote(str(course))}' if course else ''}")


def _described(exercise: "Exercise", files: list[str]) -> Iterator[str]:
    notebook = exercise.notebook
    assert notebook
    tests, hidden = len(notebook.tests), sum(bool(test.hidden) for test in notebook.tests)
    counts = f"Tests: {tests}, of which {hidden} have hidden lines. Points: {notebook.points:g}."
    yield f"Written for {notebook.tool}. {counts}"
    if exercise.written:
        yield f"Marked by hand: {', '.join(exercise.written)}. Points: {exercise.written_points:g}."
    supplied = exercise.supplied
    for label, names in (
        ("Files for students", [*supplied]),
        ("Files kept from them", [n for n in files if n not in supplied]),
    ):
        if names:
            yield f"{label}: {textwrap.shorten(', '.join(names), 200)}"
