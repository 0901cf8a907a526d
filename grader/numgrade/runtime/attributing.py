"""Which lines answer for a value that held-out rows have spread into: its own, or its callers'.

All of them lie on the leak's path, so a wrong guess here only puts them in a worse order.
"""

import ast
import sys
from dataclasses import dataclass
from types import FrameType
from typing import Any

import numpy as np

from numgrade.runtime.outcome import Line, Sighting
from numgrade.runtime.sites import Site, sites_in


@dataclass(frozen=True)
class Rows:
    changed: tuple[int, ...]
    total: int  # The length of the argument that they are rows of.


@dataclass
class _Call:
    """A function of the student's that is running."""

    name: str
    line: Line
    variables: dict[str, Any]
    parameters: tuple[str, ...]
    sites: list[Site]


def attribute(site: Site, rows: Rows, among: int, selection: Site | None) -> list[Sighting]:
    """To be called while `site` is evaluated, on the changed rows `among` so many, which `selection` chose.

    The first sighting is the line to mark, with the value's name. A helper's name, if the value is
    inside one, follows as "helper"; the rest are further lines, the likeliest first.
    """
    calls = _running_calls(site)
    # A helper that was handed nothing but the wrong rows could not have done better.
    depth = next((i for i, call in enumerate(calls) if _had_right_rows(call, rows, among)), len(calls) - 1)
    marked = calls[depth]
    if selection and not any(selection in call.sites for call in calls[depth:]):
        selection = None
    is_test_part = 2 * among < rows.total and _had_right_rows(marked, rows, among)
    choice = [] if is_test_part else _index_line(marked, rows, among, selection)
    choice += [selection.line] if selection and not is_test_part else []
    inside, outside = [call.line for call in calls[:depth]], [call.line for call in calls[depth + 1 :]]
    return [
        Sighting(marked.line, site.name, "marked"),
        *([Sighting(site.line, calls[0].name, "helper")] if depth else []),
        *(Sighting(line, "", "near") for line in [*choice[:1], *inside[-1:], *choice[1:]]),
        *(Sighting(line, "", "far") for line in [*outside[:1], *inside[:-1]]),
    ]


def _running_calls(site: Site) -> list[_Call]:
    """Innermost first. A comprehension counts as part of the function around it, as from Python 3.12 on."""
    calls: list[_Call] = []
    inner: _Call | None = None
    frame: FrameType | None = sys._getframe()
    while frame:
        code = frame.f_code
        if sites := sites_in(code):
            line = (code.co_filename, frame.f_lineno) if calls else site.line
            call = _Call(
                code.co_name, line, dict(frame.f_locals), code.co_varnames[: code.co_argcount], sites
            )
            if inner:
                call.line, call.sites = inner.line, inner.sites + sites
                call.variables |= inner.variables
            inner = call if code.co_name.startswith("<") else None
            calls += [] if inner else [call]
        frame = frame.f_back
    return [*calls, inner] if inner else calls


def _had_right_rows(call: _Call, rows: Rows, among: int) -> bool:
    """Whether it holds what looks like a training part without the changed rows."""
    for name, value in call.variables.items():
        if (indices := _as_indices(value, rows.total)) is not None:
            if name != "_" and among != len(indices) > among / 2 and rows.changed[0] not in indices:
                return True
        elif name in call.parameters and (shape := getattr(value, "shape", ())):
            if rows.total != shape[0] > among > 0:
                return True
    return False


def _as_indices(value: Any, total: int) -> np.ndarray | None:
    if type(value) in (list, range) and 0 < len(value) <= total:
        value = np.array(value) if all(isinstance(item, int | np.integer) for item in value) else None
    if not isinstance(value, np.ndarray) or value.ndim != 1:
        return None
    if value.dtype.kind == "b" and len(value) == total:
        return np.flatnonzero(value)
    return value if value.dtype.kind in "iu" else None


def _index_line(call: _Call, rows: Rows, among: int, selection: Site | None) -> list[Line]:
    """Where the indices were made that let the changed rows through, if that is in this function."""
    lines = {call.line, selection.line} if selection else {call.line}
    statements = dict.fromkeys(site.statement for site in call.sites if site.line in lines)
    ends = [part.upper for s in statements for part in ast.walk(s) if isinstance(part, ast.Slice)]
    in_an_end = {part for end in ends if end for part in ast.walk(end)}
    for site in call.sites:
        if site.statement not in statements or not isinstance(site.node, ast.Name):
            continue
        value = call.variables.get(site.node.id)
        indices = _as_indices(value, rows.total)
        lets_through = indices is not None and len(indices) >= among and rows.changed[0] in indices
        if lets_through or (site.node in in_an_end and isinstance(value, int | np.integer)):
            bound = [
                name.lineno
                for name in ast.walk(site.function)
                if isinstance(name, ast.Name) and isinstance(name.ctx, ast.Store) and name.id == site.node.id
            ]
            if earlier := [line for line in bound if line < site.line[1]]:
                return [(site.source.file, max(earlier))]
    return []
