"""The command that sets an assignment up in nbgrader."""

from pathlib import Path
from typing import Annotated

import typer

from numgrade.cli.options import CourseDir, Lang, Names, Unconfined, load

app = typer.Typer()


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

    loaded = load(course)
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
