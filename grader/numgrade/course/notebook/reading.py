"""From the file of an instructor's notebook to its cells, tests and written parts."""

import json
from collections.abc import Mapping
from pathlib import Path

from numgrade.course.notebook.nbgrader_source import read_nbgrader
from numgrade.course.notebook.otter_blocks import is_master
from numgrade.course.notebook.otter_master import read_otter
from numgrade.course.notebook.structure import CellMistake, SourceNotebook
from numgrade.model.errors import CourseError, Unreadable
from numgrade.source.notebooks import read_notebook


class NothingToGrade(CourseError):
    """A notebook with no tests and no written parts, such as a lecture's."""


def read_source_notebook(file: Path, files: Path, content: bytes | None = None) -> SourceNotebook:
    """`files` is the folder of the files that go with it. Raises CourseError, with the cell and the cure."""
    try:
        cells = read_notebook(content or file.read_bytes())
        notebook = read_otter(cells, files) if is_master(cells) else read_nbgrader(cells)
    except Unreadable as error:
        raise CourseError(f"{file}: {error.cause}. Give a Python notebook, as Jupyter saves it.") from None
    except CellMistake as mistake:
        raise CourseError(f"{file}, {mistake}") from None
    if not (notebook.written or notebook.checks):
        cure = "Give the instructor's notebook, with nbgrader's test cells or otter's questions."
        raise NothingToGrade(f"{file} has no test and nothing to mark. {cure}")
    return notebook


def with_markers(content: bytes, markers: Mapping[str, str]) -> bytes:
    """A notebook's file with each marker of an nbgrader course's own choice replaced by the usual one."""
    for theirs, usual in markers.items():
        for spelling in (theirs, json.dumps(theirs)[1:-1]) if usual not in theirs else ():
            content = content.replace(spelling.encode(), usual.encode())
    return content
