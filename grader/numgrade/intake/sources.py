"""Reading one handed-in file as code, or saying why that cannot be done.

Notebooks of any version are read, whether or not they follow the schema. nbformat itself takes over a second
to import, and refuses notebooks whose code is perfectly clear.
"""

import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from importlib.util import decode_source
from pathlib import PurePosixPath
from typing import Any

from numgrade.intake.contents import File
from numgrade.intake.entries import Unreadable
from numgrade.intake.magics import cell_to_python, file_written, ipython_call, lines_to_python, wraps_code
from numgrade.intake.names import Kind
from numgrade.model.limits import MIB
from numgrade.model.messages import say
from numgrade.model.people import Stamp
from numgrade.model.work import Cell
from numgrade.source.statements import Statement, split_statements

NOT_PYTHON = say("it is not a Python file or a notebook")
# A web page, rich text, a PDF, a zip (so a Word file too) or a Git LFS pointer, saved under another name.
DISGUISED = re.compile(rb"\s*<(?i:!doctype|html|\?xml)|\{\\rtf|%PDF-|PK\x03\x04|version https://git-lfs")
JSON_NOTEBOOK = re.compile(rb'(?:\xef\xbb\xbf)?\s*\{\s*"(?:cells|metadata|nbformat|worksheets)')
_PYTHON_LINE = re.compile(r"^[ \t]*+(?:def|import|from) \w", re.M)
_PROSE = ("markdown", "raw", "heading", "html", "text", "plaintext")
# Colab exports a cell with a cell magic as comments, and Jupyter as one call with the cell in a string.
_COLAB_CELL = re.compile(r"^(# Commented out IPython magic.*\n)(# %%.*(?:\n#.*)*+)", re.M)
_JUPYTER_CELL = re.compile(r"^get_ipython\(\)\.run_cell_magic\(.*", re.M)


@dataclass(frozen=True)
class Source:
    path: str
    cells: tuple[Cell, ...]
    made: dict[str, str] = field(default_factory=dict)  # The modules that its `%%writefile` cells leave.
    prose: tuple[Cell, ...] = ()  # A notebook's other cells.
    labels: dict[int, tuple[str, ...]] = field(default_factory=dict)  # What each cell's metadata calls it.
    stamp: Stamp = Stamp()
    original: bytes = b""

    @cached_property
    def code(self) -> str:
        return "\n".join(cell.code for cell in self.cells)

    @cached_property
    def statements(self) -> list[Statement]:
        return [statement for cell in self.cells for statement in cell_statements(cell, len(self.code))]

    def made_module(self, name: str) -> "Source":
        folder, slash, _ = self.path.rpartition("/")
        others = {other: text for other, text in self.made.items() if other != name}
        return Source(
            folder + slash + name, (Cell(self.made[name], self.made[name]),), others, stamp=self.stamp
        )


def cell_statements(cell: Cell, size: int) -> list[Statement]:
    """A syntax tree takes a hundred times the memory of its text, so a file of a large `size` stays text."""
    return [Statement(1, cell.code)] if size > MIB else split_statements(cell.code)


def read_source(file: File, content: bytes) -> Source:
    if DISGUISED.match(content):
        raise Unreadable(NOT_PYTHON)
    if content.strip() and (file.kind is Kind.NOTEBOOK or JSON_NOTEBOOK.match(content)):
        return _notebook(file, content)
    cell, made = script_cell(_script_text(content))
    return Source(file.path, (cell,), made, stamp=file.stamp, original=content)


def _script_text(content: bytes) -> str:
    try:
        text = decode_source(content)
        text.encode()  # A declared encoding can yield lone surrogates.
    except (SyntaxError, ValueError, LookupError):
        raise Unreadable(say("it is not saved as UTF-8, and declares no other encoding that fits")) from None
    if "\0" in text:
        raise Unreadable(say("it holds null characters, so it is damaged or saved as UTF-16"))
    return text


def script_cell(text: str) -> tuple[Cell, dict[str, str]]:
    """The file as one cell, and the modules that its `%%writefile` cells wrote."""
    magic_cells: list[Cell] = []

    def unquoted(line: re.Match[str]) -> str:
        call = ipython_call(line[0])
        if not call or len(call[2]) != 3:
            return line[0]
        magic, arguments, body = call[2]
        body = re.sub(r"\r\n?", "\n", body.encode(errors="replace").decode())
        magic_cells.append(Cell(f"%%{magic} {arguments}\n{body}", ""))
        return body.rstrip("\n") if wraps_code(magic) else line[0]

    def uncommented(block: re.Match[str]) -> str:
        cell = re.sub(r"(?m)^# ?", "", block[2])
        magic_cells.append(Cell(cell, ""))
        return block[1] + cell_to_python(cell)

    # A quoted cell is spelled out in the text too, so that feedback can show its lines.
    text = _JUPYTER_CELL.sub(unquoted, text)
    code = lines_to_python(_COLAB_CELL.sub(uncommented, text))
    return Cell(text, code), written_modules(magic_cells)


def _notebook(file: File, content: bytes) -> Source:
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
    numbered = _numbered(notebook)
    prose = tuple(Cell(_text(cell), "", n) for n, cell in numbered.items() if cell.get("cell_type") in _PROSE)
    labels = {n: _labels(cell) for n, cell in numbered.items()}
    return Source(file.path, cells, written_modules(cells), prose, labels, file.stamp, content)


def code_cells(notebook: Mapping[str, Any]) -> tuple[Cell, ...]:
    texts = {n: _text(cell) for n, cell in _numbered(notebook).items() if cell.get("cell_type") not in _PROSE}
    return tuple(Cell(text, cell_to_python(text), number) for number, text in texts.items())


def _numbered(notebook: Mapping[str, Any]) -> dict[int, Mapping[str, Any]]:
    # Versions 2 and 3 keep their cells in worksheets.
    sheets = _objects(notebook.get("worksheets")) or [notebook]
    return dict(enumerate((cell for sheet in sheets for cell in _objects(sheet.get("cells"))), 1))


def _labels(cell: Mapping[str, Any]) -> tuple[str, ...]:
    """Colab keeps a cell's id in its metadata. A written part is labelled "written-PART", as its id is."""

    def at(*keys: str) -> str:
        value: object = cell
        for key in keys:
            value = value.get(key) if isinstance(value, Mapping) else None
        return value if isinstance(value, str) else ""

    part = at("metadata", "numgrade", "written")
    return at("id"), at("metadata", "id"), at("metadata", "nbgrader", "grade_id"), f"written-{part}"


def written_modules(cells: Iterable[Cell]) -> dict[str, str]:
    """The Python files that `%%writefile` cells leave behind, in the form of `Work.modules`."""
    modules: dict[str, str] = {}
    for name, content, appended in filter(None, (file_written(cell.text) for cell in cells)):
        path = PurePosixPath(name)
        name = path.name if path.is_absolute() or ".." in path.parts else str(path)
        if name.endswith(".py") and name.isprintable():
            modules[name] = (modules.get(name, "") if appended else "") + content + "\n"
    return modules


def _objects(value: object) -> list[Mapping[str, Any]]:
    return [item for item in value if isinstance(item, Mapping)] if isinstance(value, list) else []


def _text(cell: Mapping[str, Any]) -> str:
    source = cell.get("source") or cell.get("input") or cell.get("code") or ""
    if isinstance(source, list):
        lines = [str(line) for line in source]
        # The oldest versions store lines without their ends.
        bare = "source" not in cell and not any(line.endswith("\n") for line in lines)
        source = ("\n" if bare else "").join(lines)
    # JSON can hold lone surrogates, which no file or pipe can.
    text = str(source).encode(errors="replace").decode().removeprefix("\ufeff")
    return re.sub(r"\r\n?", "\n", text)
