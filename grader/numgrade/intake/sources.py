"""Reading one handed-in file as code, or saying why that cannot be done."""

import json
import re
from dataclasses import dataclass, field
from functools import cached_property
from importlib.util import decode_source

from numgrade.intake.contents import File
from numgrade.intake.entries import Unreadable
from numgrade.intake.names import Kind
from numgrade.intake.notebooks import code_cells, written_modules
from numgrade.intake.scripts import script_cell
from numgrade.model.limits import Limits
from numgrade.model.messages import say
from numgrade.model.work import Cell

_NOT_PYTHON = say("it is not a Python file or a notebook")
# A web page, rich text, a PDF, a zip (so a Word file too) or a Git LFS pointer, saved under another name.
_DISGUISED = re.compile(rb"\s*<(?i:!doctype|html|\?xml)|\{\\rtf|%PDF-|PK\x03\x04|version https://git-lfs")
_JSON_NOTEBOOK = re.compile(rb'(?:\xef\xbb\xbf)?\s*\{\s*"(?:cells|metadata|nbformat|worksheets)')
_PYTHON_LINE = re.compile(r"^[ \t]*+(?:def|import|from) \w", re.M)


@dataclass(frozen=True)
class Source:
    path: str
    cells: tuple[Cell, ...]
    written: dict[str, str] = field(default_factory=dict)  # By its `%%writefile` cells.

    @cached_property
    def code(self) -> str:
        return "\n".join(cell.code for cell in self.cells)


def read_source(file: File, limits: Limits) -> Source:
    if file.kind is Kind.OTHER_ARCHIVE:
        raise Unreadable(say("only complete zip and tar archives can be opened"))
    if file.kind in (Kind.DOCUMENT, Kind.IMAGE, Kind.DATA, Kind.PROSE):
        raise Unreadable(_NOT_PYTHON)
    content = file.entry.read(limits.file_mib)
    if _DISGUISED.match(content):
        raise Unreadable(_NOT_PYTHON)
    if content.strip() and (file.kind is Kind.NOTEBOOK or _JSON_NOTEBOOK.match(content)):
        cells = _notebook_cells(content)
        return Source(file.path, cells, written_modules(cells))
    cell, written = script_cell(_script_text(content))
    return Source(file.path, (cell,), written)


def _script_text(content: bytes) -> str:
    try:
        text = decode_source(content)
        text.encode()  # A declared encoding can yield lone surrogates.
    except (SyntaxError, ValueError, LookupError):
        raise Unreadable(say("it is not saved as UTF-8, and declares no other encoding that fits")) from None
    if "\0" in text:
        raise Unreadable(say("it holds null characters, so it is damaged or saved as UTF-16"))
    return text


def _notebook_cells(content: bytes) -> tuple[Cell, ...]:
    try:
        notebook = json.loads(content, strict=False)
    except UnicodeDecodeError:
        raise Unreadable(say("the notebook is cut off, or not saved as UTF-8")) from None
    except (ValueError, RecursionError):
        raise Unreadable(say("the notebook is cut off or damaged, and is not valid JSON")) from None
    if not isinstance(notebook, dict) or not isinstance(
        notebook.get("cells", notebook.get("worksheets")), list
    ):
        raise Unreadable(say("it is JSON, but has no notebook cells"))
    cells = code_cells(notebook)
    # Metadata is often wrong, so it counts only where the code does not look like Python either.
    if not any(_PYTHON_LINE.search(cell.text) for cell in cells):
        declared = re.search(
            r"'(?:language|name)': '(?i:i?r|julia|matlab|octave)\b", str(notebook.get("metadata"))
        )
        if declared or any("<- function" in cell.text for cell in cells):
            raise Unreadable(say("the notebook is in a language other than Python"))
    return cells
