"""Finding the questions of an otter master: between marker cells, or in the older format by their order."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from numgrade.course.notebook.otter_markup import settings_in
from numgrade.course.notebook.structure import CellMistake
from numgrade.source.notebooks import NotebookCell

_MARKER = re.compile(r"(?i)\s*#\s+(?:(BEGIN|END)\s+(QUESTION|PROMPT|SOLUTION|TESTS)|ASSIGNMENT\s+CONFIG)\b")
_FENCED = re.compile(r"(?ms)^[ \t]*```otter[ \t]*\n(.*?)^[ \t]*```[ \t]*$")
_IGNORED = re.compile(r"(?i)##\s*ignore\s*##|#\s*ignore")
_OLD_BLOCK = re.compile(r"(?ms)^ *``` *\n *BEGIN (QUESTION|ASSIGNMENT) *\n(.*?)^ *``` *$")
_OLD_TEST = re.compile(r"(?i)#+\s*(?:hidden\s*)?test|.*#\s*BEGIN\s*TEST\s*CONFIG")
_OLD_SOLUTION = re.compile(r"(?im)^(?:<strong>|\*\*)solution:?(?:</strong>|\*\*)")


@dataclass
class OtterQuestion:
    start: NotebookCell
    settings: dict[str, Any]
    # Each with its block: QUESTION, PROMPT, SOLUTION or TESTS.
    cells: list[tuple[str, NotebookCell]] = field(default_factory=list)


@dataclass
class Master:
    parts: list[NotebookCell | OtterQuestion] = field(default_factory=list)
    settings: dict[str, Any] = field(default_factory=dict)


def is_master(cells: Sequence[NotebookCell]) -> bool:
    return any(
        re.search(r"(?m)^(?:#\s+| *``` *\n *)BEGIN QUESTION\b", cell.text) and "nbgrader" not in cell.metadata
        for cell in cells
    )


def find_questions(cells: Sequence[NotebookCell]) -> Master:
    cells = [cell for cell in cells if not _IGNORED.match(cell.text)]
    is_old = any(cell.kind == "markdown" and _OLD_BLOCK.search(cell.text) for cell in cells)
    return _by_order(cells) if is_old else _by_markers([piece for cell in cells for piece in _unfenced(cell)])


def _unfenced(cell: NotebookCell) -> Iterator[NotebookCell]:
    """A fenced `otter` block in Markdown stands for a raw cell."""
    pieces = _FENCED.split(cell.text) if cell.kind == "markdown" else [cell.text]
    if len(pieces) == 1:
        yield cell
        return
    for i, text in enumerate(pieces):
        if text.strip():
            yield replace(cell, kind="raw" if i % 2 else "markdown", text=text.strip("\n"), id="")


def _by_markers(cells: Sequence[NotebookCell]) -> Master:
    master = Master()
    questions: list[OtterQuestion] = []
    opened: list[str] = []
    for cell in cells:
        marker = _MARKER.match(cell.text)
        if marker and cell.kind != "raw":
            if marker[2] != "SOLUTION" or not cell.text[marker.end() :].strip():
                raise CellMistake(
                    cell.number, f"{marker[0].strip()} is in a {cell.kind} cell. Make it a raw cell."
                )
            marker = None
        if not marker:
            if opened:
                questions[-1].cells.append((opened[-1], cell))
            else:
                master.parts.append(cell)
        elif not marker[1]:
            master.settings |= settings_in(cell.text, cell)
        elif marker[1].upper() == "END" and opened[-1:] == [marker[2].upper()]:
            opened.pop()
        elif marker[1].upper() == "BEGIN" and len(opened) == (0 if marker[2].upper() == "QUESTION" else 1):
            if not opened:
                questions.append(OtterQuestion(cell, settings_in(cell.text, cell)))
                master.parts.append(questions[-1])
            opened.append(marker[2].upper())
        else:
            cure = (
                f"Put # END {opened[-1]} above it, or remove it."
                if opened
                else "Put # BEGIN QUESTION above it."
            )
            raise CellMistake(cell.number, f"{marker[0].strip()} is out of place. {cure}")
    if opened:
        raise CellMistake(
            questions[-1].start.number, f"this question has no # END {opened[-1]}. Add that raw cell."
        )
    return master


def _by_order(cells: Sequence[NotebookCell]) -> Master:
    """A question is followed by its prompts if it is manual, by one solution, and by its tests."""
    master, question = Master(), None
    for cell in cells:
        block = _OLD_BLOCK.search(cell.text) if cell.kind == "markdown" else None
        is_solution = cell.kind == "markdown" and _OLD_SOLUTION.search(cell.text)
        is_answered = question and question.cells[-1][0] in ("SOLUTION", "TESTS")
        if block and block[1] == "ASSIGNMENT":
            master.settings |= settings_in(block[2], cell)
        elif block:
            words = replace(cell, text=cell.text.replace(block[0], "").strip())
            master.parts.append(
                question := OtterQuestion(cell, settings_in(block[2], cell), [("QUESTION", words)])
            )
        elif question and cell.kind == "code" and _OLD_TEST.match(cell.text):
            question.cells.append(("TESTS", cell))
        elif question and not is_answered:
            is_prompt = cell.kind != "code" and not is_solution
            question.cells.append(("PROMPT" if is_prompt else "SOLUTION", cell))
        elif not is_solution:
            master.parts.append(cell)
            question = None
    return master
