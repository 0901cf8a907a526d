"""A student's notebook with each finding, mark and comment at the cell that it is about."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from numgrade.marks.hand_scores import WrittenMark
from numgrade.model.findings import Finding
from numgrade.model.grades import CheckResult
from numgrade.model.work import Work
from numgrade.reports.notebook_view import ShownCell, shown_cells
from numgrade.reports.results import Result


@dataclass(frozen=True)
class AnnotatedCell:
    shown: ShownCell
    lines: list[int] = field(default_factory=list)  # Those at fault.
    checks: list[tuple[CheckResult, float]] = field(default_factory=list)  # With the points that count.
    findings: list[tuple[int, Finding]] = field(default_factory=list)  # With their numbers on the page.
    written: list[WrittenMark] = field(default_factory=list)


def annotated(work: Work, result: Result) -> list[AnnotatedCell]:
    """The work's cells with their notes. A note that fits no cell stands only above the notebook."""
    cells = [AnnotatedCell(shown) for shown in shown_cells(work)]
    by_number = {cell.shown.number: cell for cell in cells}
    tested_at: dict[int, AnnotatedCell] = {}
    for check in result.verdict.checks:
        if cell := _test_cell(check.name, work, by_number):
            cell.checks.append((check, (result.mark.override(check.name) or check).score or 0))
            tested_at |= dict.fromkeys(check.findings, cell)
    for position, finding in enumerate(result.verdict.findings):
        place = finding.place
        is_here = place and PurePosixPath(place.file).name == PurePosixPath(work.file).name
        if place and is_here and (cell := by_number.get(place.cell)):
            cell.lines.append(place.line)
        else:
            cell = tested_at.get(position) or _defining_cell(finding.function, cells)
        if cell:
            cell.findings.append((position + 1, finding))
    for mark in result.mark.written:
        numbers = work.written_cells.get(mark.part)
        if cell := by_number.get(numbers[-1]) if numbers else _labelled(mark.part, cells):
            cell.written.append(mark)
    return cells


def _test_cell(check: str, work: Work, by_number: dict[int | None, AnnotatedCell]) -> AnnotatedCell | None:
    """The cell of a test that stands in the notebook, or else the last that ran before it."""
    if check not in work.positions:
        return None
    before = [cell.number for cell in work.cells[: work.positions[check]] if cell.number]
    return _labelled(check, by_number.values()) or (by_number.get(before[-1]) if before else None)


def _labelled(label: str, cells: Iterable[AnnotatedCell]) -> AnnotatedCell | None:
    return next((cell for cell in cells if label in cell.shown.labels), None)


def _defining_cell(function: str, cells: list[AnnotatedCell]) -> AnnotatedCell | None:
    name = re.escape(function.partition(".")[0])
    defining = re.compile(rf"(?m)^(?:(?:def|class) +{name}\b|{name} *=)")
    return next((cell for cell in reversed(cells) if name and defining.search(cell.shown.code)), None)
