"""The notebook that students get: the source without solutions, hidden tests, marking schemes or outputs."""

import hashlib
import re
from typing import Any

from numgrade.course.notebook.structure import Role, SourceCell, SourceNotebook
from numgrade.model.messages import Catalog

_PARAGRAPH = re.compile(r"(?m)^(?P<text>.*\S.*(?:\n.*\S.*)*)")
_COMMENT = re.compile(r"(?m)^[ \t]*# (?P<text>.*\S)")


def released_cells(notebook: SourceNotebook, catalog: Catalog) -> list[dict[str, Any]]:
    """The released cells as JSON objects, with the ids that identify them when they are handed in."""
    cells = []
    for cell, id in zip(notebook.cells, cell_ids(notebook)):
        released: dict[str, Any] = {
            "cell_type": cell.saved.kind,
            "id": id,
            "metadata": _metadata(cell, notebook),
            "source": translated(cell, catalog).splitlines(True),
        }
        if cell.is_code:
            released |= {"execution_count": None, "outputs": []}
        elif shown := {name: data for name, data in cell.saved.attachments.items() if _shows(cell, name)}:
            released["attachments"] = shown
        cells.append(released)
    return cells


def cell_ids(notebook: SourceNotebook) -> list[str]:
    """An id for each cell: the source's own, unless it is a plain number, which some tools assign anew."""
    ids: list[str] = []
    for cell in notebook.cells:
        id = cell.saved.id if re.fullmatch(r"(?!(?:cell-)?\d{1,4}$)[\w-]{1,64}", cell.saved.id) else ""
        while not id or id in ids:
            id = hashlib.sha256((id or cell.name or cell.released).encode()).hexdigest()[:12]
        ids.append(id)
    return ids


def translated(cell: SourceCell, catalog: Catalog) -> str:
    """Each paragraph of Markdown and each line of comment that the catalogue has is replaced."""

    def replaced(found: re.Match[str]) -> str:
        translation = catalog.get(_message(found), found["text"])
        return found[0].removesuffix(found["text"]) + translation

    return _pattern(cell).sub(replaced, cell.released) if catalog else cell.released


def messages(notebook: SourceNotebook) -> set[str]:
    """All the texts that a catalogue may translate."""
    return {_message(found) for cell in notebook.cells for found in _pattern(cell).finditer(cell.released)}


def _pattern(cell: SourceCell) -> re.Pattern[str]:
    return _COMMENT if cell.is_code else _PARAGRAPH


def _message(found: re.Match[str]) -> str:
    return " ".join(line.strip() for line in found["text"].split("\n"))


def _shows(cell: SourceCell, attachment: str) -> bool:
    """Whether the released text refers to the attachment. Otherwise it may belong to the solution."""
    return attachment in cell.released or attachment.replace(" ", "%20") in cell.released


def _metadata(cell: SourceCell, notebook: SourceNotebook) -> dict[str, Any]:
    if cell.saved.is_skipped:
        return {"tags": ["otter_ignore"]}
    if not cell.name:
        return {}
    is_answer, is_test = cell.role is Role.ANSWER, cell.role is Role.TEST
    marks = {"schema_version": 3, "grade_id": cell.name, "solution": is_answer, "locked": not is_answer}
    marks |= {"grade": is_test, "task": False}
    if is_test:
        marks["points"] = round(sum(check.points for check in cell.checks), 6)
    elif cell.name in notebook.written:
        marks |= {"grade" if is_answer else "task": True, "points": notebook.written[cell.name].points}
    return {"nbgrader": marks, "deletable": False, "editable": is_answer}
