"""Reading a source notebook in nbgrader's format."""

import math
import re
from collections.abc import Iterator, Sequence
from itertools import takewhile

from numgrade.course.notebook.structure import (
    CellMistake,
    Role,
    ScoredTests,
    SourceCell,
    SourceNotebook,
    as_markdown,
)
from numgrade.course.settings import Written
from numgrade.model.work import Cell, NotebookTest
from numgrade.source.notebooks import NotebookCell

CODE_STUB, TEXT_STUB = "# YOUR CODE HERE\nraise NotImplementedError()", "YOUR ANSWER HERE"
_MARKER = re.compile(r"(BEGIN|END) (SOLUTION|HIDDEN TESTS|MARK SCHEME)")


def read_nbgrader(saved: Sequence[NotebookCell]) -> SourceNotebook:
    cells: list[SourceCell] = []
    written: dict[str, Written] = {}
    for one in saved:
        cell = _source_cell(one)
        if cell.name and (twin := next((other for other in cells if other.name == cell.name), None)):
            problem = f"it has the id {cell.name}, as cell {twin.saved.number} does."
            raise CellMistake(one.number, f"{problem} Give it another in nbgrader's toolbar.")
        if cell.part:
            written[cell.part] = _written(cell, cells)
        cells.append(cell)
    return SourceNotebook("nbgrader", tuple(cells), written)


def _source_cell(saved: NotebookCell) -> SourceCell:
    """The cell with its role. Secret regions are cut from any cell, even one that nbgrader would refuse."""
    marks, lines = saved.nbgrader, list(_regions(saved))
    regions = {region for region, _ in lines}
    points = _points(saved)
    is_answer = marks.get("solution") or ("SOLUTION" in regions and not marks.get("grade") and not points)
    is_test = saved.kind == "code" and not marks.get("task") and not is_answer
    is_test = is_test and (marks.get("grade") or "HIDDEN TESTS" in regions)
    name = saved.grade_id if any(map(marks.get, ("grade", "solution", "locked", "task"))) else ""
    if not name and (is_answer or is_test or points):
        name = f"{'test' if is_test else 'cell'}-{saved.number}"
    stub = CODE_STUB if saved.kind == "code" else TEXT_STUB
    released = _released(lines, stub) if "SOLUTION" in regions or not is_answer else stub
    if is_test and re.search(r"(?m)^\s*#.*\bAUTOTEST ", saved.text):
        cure = "Run nbgrader generate_assignment --source_with_tests, and import the notebook that it writes."
        raise CellMistake(saved.number, f"nbgrader has yet to turn its AUTOTEST lines into tests. {cure}")
    if is_test:
        hidden = frozenset(number for number, (region, _) in enumerate(lines, 1) if region)
        test = NotebookTest("cell", Cell(saved.text, saved.text), hidden)
        check = ScoredTests(name, _title(released) or name, points, (test,))
        return SourceCell(saved, Role.TEST, released, name=name, checks=(check,))
    role = Role.ANSWER if is_answer else Role.LOCKED if marks.get("locked") else Role.GIVEN
    solved = _within(lines, "", "SOLUTION") if is_answer else ""
    return SourceCell(saved, role, released, solved, name, part=name if points else "")


def _points(saved: NotebookCell) -> float:
    marks = saved.nbgrader
    if not (marks.get("grade") or marks.get("task")):
        return 0
    try:
        points = float(marks["points"])  # Early versions saved them as text.
    except (KeyError, TypeError, ValueError):
        points = math.nan
    if not 0 <= points < math.inf:
        raise CellMistake(saved.number, "it is graded, but has no points. Set them in nbgrader's toolbar.")
    return points


def _regions(saved: NotebookCell) -> Iterator[tuple[str, str]]:
    """Each line, after the name of the region that it lies in or marks, if any."""
    opened: list[str] = []
    for line in saved.text.split("\n"):
        edge, region = found.groups() if (found := _MARKER.search(line)) else ("", "")
        if edge == "BEGIN" and region not in opened:
            opened.append(region)
        elif edge and (edge == "BEGIN" or opened[-1:] != [region]):
            raise CellMistake(saved.number, f"{edge} {region} is out of place. Pair each BEGIN with an END.")
        yield "".join(opened[-1:]), line
        if edge == "END":
            opened.pop()
    if opened:
        raise CellMistake(saved.number, f"BEGIN {opened[-1]} has no end. Add a line with END {opened[-1]}.")


def _released(lines: list[tuple[str, str]], stub: str) -> str:
    kept = []
    for region, line in lines:
        if "BEGIN SOLUTION" in line:
            indent = line[: len(line) - len(line.lstrip())]
            kept += [indent + stub_line for stub_line in stub.split("\n")]
        elif not region:
            kept.append(line)
    return "\n".join(kept)


def _within(lines: list[tuple[str, str]], *regions: str) -> str:
    return "\n".join(line for region, line in lines if region in regions and not _MARKER.search(line))


def _title(visible: str) -> str:
    """A comment or a docstring in the first line."""
    found = re.match(r"""\s*(?:#+|"{3}|'{3})\s*([^\W_].*)""", visible)
    return found[1].strip(" #\"'") if found else ""


def _written(cell: SourceCell, above: Sequence[SourceCell]) -> Written:
    """The written part. Its question is the cell's released text, for an answer after the narrative above it."""
    since_last_part = takewhile(
        lambda other: not other.part, reversed(above if cell.role is Role.ANSWER else [])
    )
    narrative = next((c.released for c in since_last_part if not c.is_code and c.released.strip()), "")
    own = "" if cell.is_code and cell.role is Role.ANSWER else cell.released.replace(TEXT_STUB, "")
    question = f"{narrative}\n\n{as_markdown(own, cell.saved.kind)}".strip() or cell.name
    scheme = _within(list(_regions(cell.saved)), "MARK SCHEME")
    return Written(question, _points(cell.saved), as_markdown(cell.solved, cell.saved.kind), scheme)
