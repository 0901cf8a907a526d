"""Which lines answer for a value that held-out rows have spread into: its own, or its callers'.

All of them lie on the leak's path, so a wrong guess here only puts them in a worse order.
"""

import ast
import re
import sys
from dataclasses import dataclass
from types import FrameType
from typing import Any

import numpy as np

from numgrade.instrument.rewrite import Site, sites_in
from numgrade.runtime.frames import Line
from numgrade.runtime.watch import Sighting
from numgrade.source.statements import bound_by

_SPLITTING = re.compile(r"split|KFold")


@dataclass(frozen=True)
class Rows:
    changed: tuple[int, ...]
    total: int  # The length of the argument that they are rows of.
    in_time_order: bool


@dataclass(frozen=True)
class Selection:
    """An expression that took the changed rows from among so many to among so many others."""

    site: Site
    before: int
    after: int


@dataclass
class _Call:
    """A function of the student's that is running."""

    name: str
    line: Line
    variables: dict[str, Any]
    parameters: tuple[str, ...]
    sites: list[Site]

    @property
    def target(self) -> str:
        """The variable that its running line assigns to, if any."""
        return next((site.variable for site in self.sites if site.line == self.line), "")


def attribute(site: Site, rows: Rows, among: int, selections: list[Selection]) -> list[Sighting]:
    """To be called while `site` is evaluated, on the changed rows `among` so many.

    It sights the line to mark with the value's name, the helper that the value is in, if any, and
    further lines: "near" ones that are likely to be at fault, and "far" ones.
    """
    calls = _running_calls(site)
    lengths = _lengths(calls, among, selections)
    # A helper that was handed nothing but the wrong rows could not have done better.
    able = [i for i, call in enumerate(calls) if _had_right_rows(call, rows, lengths[i], among)]
    depth = able[0] if able else len(calls) - 1
    call, among = calls[depth], lengths[depth]
    chosen = [s.site for s in selections if s.after in lengths and s.site in call.sites][-1:]
    choice = _index_line(call, {call.line, *(s.line for s in chosen)}, rows, among) + [s.line for s in chosen]
    if able and len(set(lengths)) == 1 and 2 * among < rows.total:
        choice = []  # They are a test part, and rightly chosen.
    inside, outside = [c.line for c in calls[:depth]], [c.line for c in calls[depth + 1 :]]

    if choice and chosen and chosen[0].line != call.line and _is_in_a_loop(chosen[0]):
        marked = [
            Sighting(chosen[0].line, chosen[0].name, "marked")
        ]  # One fold's training part is too large.
        inside = [call.line]
    elif depth > 1 and (helper := calls[depth - 1]).target:
        marked = [Sighting(call.line, helper.target, "marked"), Sighting(helper.line, helper.name, "helper")]
    else:
        marked = [Sighting(call.line, site.name, "marked")]
        marked += [Sighting(site.line, calls[0].name, "helper")] if depth else []
    return [
        *marked,
        *(Sighting(line, "", "near") for line in [*choice[:1], *inside[-1:], *choice[1:]]),
        *(Sighting(line, "", "far") for line in [*outside[:1], *inside[:-1]]),
    ]


def assigned_at(site: Site, binders: tuple[type[ast.stmt], ...] = (ast.Assign,)) -> list[Line]:
    """The last line above it that sets the variable which it reads, if there is one."""
    lines = [
        node.lineno
        for node in ast.walk(site.function)
        if isinstance(node, binders) and node.lineno < site.line[1]
        for target in ([node.target] if isinstance(node, ast.For) else getattr(node, "targets", []))
        if getattr(site.node, "id", "") in bound_by(target)
    ]
    return [(site.source.file, max(lines))] if lines else []


def _lengths(calls: list[_Call], among: int, selections: list[Selection]) -> list[int]:
    """How many rows each call knew of. More may have been added on the way, as for a ridge penalty."""
    made = next((selection for selection in reversed(selections) if selection.after == among), None)
    for i, call in enumerate(calls):
        if made and 0 < made.before < among and made.site in call.sites:
            return [among] * i + [made.before] * (len(calls) - i)
    return [among] * len(calls)


def _is_in_a_loop(site: Site) -> bool:
    loops = (node for node in ast.walk(site.function) if isinstance(node, ast.For | ast.While))
    return any(loop.lineno < site.line[1] <= (loop.end_lineno or 0) for loop in loops)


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


def _had_right_rows(call: _Call, rows: Rows, among: int, grown: int) -> bool:
    """Whether it holds what looks like a training part without the changed rows, or is the one to cut it."""
    given = [call.variables.get(name) for name in call.parameters]
    held = [value for name, value in call.variables.items() if name != "_"]
    if any(among != len(part) > among / 2 and rows.changed[0] not in part for part in _parts(held, rows)):
        return True
    if among in map(_length, given) and any(_SPLITTING.search(site.routine) for site in call.sites):
        return True
    if among == rows.total and (parts := _parts(given, rows)):  # It was told which rows, and took all.
        return all(len(part) < among for part in parts)
    tables = [value for value in held if getattr(value, "ndim", 0) == 2]
    data = [value for value in [*given, *tables] if _as_indices(value, rows.total) is None]
    return any(length > among > 0 and length not in (rows.total, grown) for length in map(_length, data))


def _length(value: Any) -> int:
    shape = getattr(value, "shape", None)
    return shape[0] if type(shape) is tuple and shape else -1


def _parts(values: list[Any], rows: Rows) -> list[np.ndarray]:
    """The lists of rows among `values`, those in a list of folds included."""
    folds = [fold for value in values if type(value) is list for fold in value[:20]]
    inner = [part for fold in folds if type(fold) in (list, tuple) and len(fold) == 2 for part in fold]
    return [part for value in [*values, *inner] if (part := _as_indices(value, rows.total)) is not None]


def _as_indices(value: Any, total: int) -> np.ndarray | None:
    if type(value) in (list, range) and 0 < len(value) <= total:
        value = np.array(value) if all(isinstance(item, int | np.integer) for item in value) else None
    if not isinstance(value, np.ndarray) or value.ndim != 1:
        return None
    if value.dtype.kind == "b" and len(value) == total:
        return np.flatnonzero(value)
    return value if value.dtype.kind in "iu" else None


def _index_line(call: _Call, lines: set[Line], rows: Rows, among: int) -> list[Line]:
    """Where the indices were made that let the changed rows through, if that is in this function."""
    statements = dict.fromkeys(site.statement for site in call.sites if site.line in lines)
    ends = [part.upper for s in statements for part in ast.walk(s) if isinstance(part, ast.Slice)]
    in_an_end = {part for end in ends if end for part in ast.walk(end)}
    for site in call.sites:
        if site.statement not in statements or not isinstance(site.node, ast.Name):
            continue
        value = call.variables.get(site.node.id)
        indices = _as_indices(value, rows.total)
        lets_through = indices is not None and len(indices) >= among and rows.changed[0] in indices
        if lets_through and (line := assigned_at(site, (ast.Assign, ast.For))):
            return line
        if site.node in in_an_end and isinstance(value, int | np.integer) and (line := assigned_at(site)):
            return line
    return []
