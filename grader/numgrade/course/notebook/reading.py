"""From the file of an instructor's notebook to its cells, tests and written parts."""

import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import msgspec

from numgrade.course.notebook.nbgrader_source import read_nbgrader
from numgrade.course.notebook.otter_blocks import is_master
from numgrade.course.notebook.otter_master import read_otter
from numgrade.course.notebook.structure import CellMistake, SavedCell, SourceNotebook
from numgrade.model.errors import CourseError

_Text = str | list[str]


class NothingToGrade(CourseError):
    """A notebook with no tests and no written parts, such as a lecture's."""


class _Output(msgspec.Struct):
    name: str = ""
    text: _Text = ""
    data: dict[str, Any] = {}


class _Cell(msgspec.Struct):
    cell_type: str
    source: _Text = ""
    id: str | None = None
    metadata: dict[str, Any] = {}
    outputs: list[_Output] = []
    attachments: dict[str, Any] = {}


class _Kernel(msgspec.Struct):
    language: str | None = None


class _Metadata(msgspec.Struct):
    kernelspec: _Kernel = msgspec.field(default_factory=_Kernel)


class _Notebook(msgspec.Struct):
    cells: list[_Cell]
    metadata: _Metadata = msgspec.field(default_factory=_Metadata)


def read_source_notebook(file: Path, files: Path, content: bytes | None = None) -> SourceNotebook:
    """`files` is the folder of the files that go with it. Raises CourseError, with the cell and the cure."""
    try:
        saved = msgspec.json.decode(
            (content or file.read_bytes()).removeprefix(b"\xef\xbb\xbf"), type=_Notebook
        )
    except (msgspec.MsgspecError, UnicodeDecodeError) as error:
        raise CourseError(
            f"{file} is no notebook of version 4 ({error}). Open it in Jupyter, and save it."
        ) from None
    if not (language := saved.metadata.kernelspec.language or "python").lower().startswith("python"):
        raise CourseError(f"{file} is in {language}. numgrade grades only Python.")
    cells = [_saved_cell(number, cell) for number, cell in enumerate(saved.cells, 1)]
    try:
        notebook = read_otter(cells, files) if is_master(cells) else read_nbgrader(cells)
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


def _saved_cell(number: int, cell: _Cell) -> SavedCell:
    shown = (output for output in cell.outputs if output.name != "stderr")
    output = "".join("".join(one.text or one.data.get("text/plain", "")) for one in shown)
    text = re.sub(r"\r\n?", "\n", "".join(cell.source))
    return SavedCell(number, cell.cell_type, text, cell.id or "", cell.metadata, output, cell.attachments)
