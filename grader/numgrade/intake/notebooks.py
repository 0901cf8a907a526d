"""The code in a notebook of any nbformat version, whether or not it follows the schema.

nbformat itself takes over a second to import, and refuses notebooks whose code is perfectly clear.
"""

import re
from collections.abc import Iterable, Mapping
from pathlib import PurePosixPath
from typing import Any

from numgrade.intake.magics import cell_to_python, file_written
from numgrade.model.work import Cell

_PROSE = ("markdown", "raw", "heading", "html", "text", "plaintext")


def code_cells(notebook: Mapping[str, Any]) -> tuple[Cell, ...]:
    """`notebook` is a NotebookNode, or the JSON that one is made from."""
    # Versions 2 and 3 keep their cells in worksheets.
    sheets = _objects(notebook.get("worksheets")) or [notebook]
    cells = [cell for sheet in sheets for cell in _objects(sheet.get("cells"))]
    texts = {n: _text(cell) for n, cell in enumerate(cells, 1) if cell.get("cell_type") not in _PROSE}
    return tuple(Cell(text, cell_to_python(text), number) for number, text in texts.items())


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
