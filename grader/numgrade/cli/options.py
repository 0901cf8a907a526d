"""The options that several commands share."""

import os
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from numgrade.model.errors import UsageError
from numgrade.model.messages import LANGUAGES

if TYPE_CHECKING:
    from numgrade.course.model import Course

Language = StrEnum("Language", {name: name for name in LANGUAGES})  # type: ignore[misc]

CourseDir = Annotated[
    Path | None,
    typer.Option(
        "--course", metavar="DIR", help="Default: this folder if it is a course, else the bundled one."
    ),
]
Out = Annotated[Path, typer.Argument(help="The --out folder of numgrade grade.")]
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


def load(folder: Path | None) -> "Course":
    from numgrade.course.model import load_course

    return load_course(folder)


def worker_count(asked: int | None) -> int:
    from numgrade.grading.scheduler import available_cores

    if os.name != "posix":
        raise UsageError("Grading needs Linux or macOS. On Windows, run numgrade under WSL.")
    return asked or available_cores()
