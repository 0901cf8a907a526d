"""Which line answers for a value that held-out rows have spread into: its own, or that of a caller.

A helper that was handed nothing but the wrong rows could not have done better.
"""

import ast
import re
import sys
from collections import Counter, defaultdict
from dataclasses import dataclass
from types import FrameType
from typing import Any

import numpy as np

from numgrade.instrument.changes import Change
from numgrade.instrument.rewrite import Expression, expressions_in, nested_codes
from numgrade.runtime.frames import Line

_SPLITTING = re.compile(r"split|KFold|cross_val")
_INLINE = ("comp>", "expr>", "lambda>")  # These count as part of the function around them.
_MOST_INDICES = 20  # That are kept of one expression.


@dataclass(frozen=True)
class Call:
    """A function of the student's that is running."""

    name: str
    line: Line
    expressions: list[Expression]
    changed: np.ndarray | None  # The changed rows of the data that it was handed, if any.
    has_its_rows: bool  # Whether it was handed the right ones as well, or no data at all.
    chosen_at: Line | None  # Where it chose a fold's training rows, if changed ones are among them.


class Blame:
    """Follows which values have changed and which have not, in a run on `total` rows."""

    def __init__(self, total: int) -> None:
        self._total = total
        # By id. The value is held, so that it keeps its id.
        self._changed: dict[int, tuple[Any, Change]] = {}
        self._indices: dict[Expression, list[np.ndarray]] = defaultdict(list)
        # The latest length, and whether it changed.
        self._selections: dict[Expression, tuple[int, bool]] = {}

    def note(self, expression: Expression, value: Any, change: Change | None) -> None:
        if not (length := _length(value)):
            return
        self._changed.pop(id(value), None)
        if change:
            self._changed[id(value)] = value, change
        elif _is_index(value) and len(self._indices[expression]) < _MOST_INDICES:
            self._indices[expression].append(value)
        if expression.kind == "select" and expression.loop and length < self._total:
            self._selections[expression] = length, bool(change)

    def running_calls(self, expression: Expression) -> list[Call]:
        """Innermost first, while `expression` is evaluated."""
        calls: list[Call] = []
        frame: FrameType | None = sys._getframe()
        while frame:
            code = frame.f_code
            if expressions_in(code) and not code.co_name.endswith(_INLINE):
                inline = [each for each in nested_codes(code) if each.co_name.endswith(_INLINE)]
                expressions = [found for each in (code, *inline) for found in expressions_in(each)]
                line = (code.co_filename, frame.f_lineno) if calls else expression.line
                handed = self._handed(
                    [frame.f_locals.get(name) for name in code.co_varnames[: code.co_argcount]]
                )
                calls.append(
                    Call(code.co_name, line, expressions, *handed, self._chosen_at(expressions, line))
                )
            frame = frame.f_back
        return calls or [Call("", expression.line, [], None, True, None)]

    def at_fault(self, calls: list[Call]) -> Call:
        """The innermost that was handed the right rows, or that fetched its own. Else the one that cuts them out."""
        for call in calls[:-1]:
            if call.has_its_rows:
                return call
        masks = [call.changed for call in calls if call.changed is not None]
        changed = max(masks, key=len, default=np.zeros(0, bool))
        by_index = [
            call for call in reversed(calls) if any(_avoids(each, changed) for each in self._made_by(call))
        ]
        by_routine = [
            call for call in calls[::-1] if any(_SPLITTING.search(e.routine) for e in call.expressions)
        ]
        return [*by_index, *by_routine, calls[-1]][0]

    def _made_by(self, call: Call) -> list[np.ndarray]:
        """The indices in it that are long enough for a training part."""
        sorting = {each.line for each in call.expressions if "sort" in each.routine}  # That may rank columns.
        indices = [
            index for each in call.expressions if each.line not in sorting for index in self._indices[each]
        ]
        return [index for index in indices if len(_rows_of(index)) > self._total / 3]

    def _handed(self, given: list[Any]) -> tuple[np.ndarray | None, bool]:
        changed = [self._changed[id(value)] for value in given if id(value) in self._changed]
        if not changed:
            return None, not any(hasattr(value, "shape") and _length(value) for value in given)
        _, change = min(changed, key=lambda pair: _length(pair[0]))
        others = [other for other in given if id(other) not in self._changed]
        # Features and targets come in a pair. Of two parts alone, the longer trains.
        lengths = Counter(_length(each) for each in given if hasattr(each, "shape") and _length(each))
        training = max(lengths, key=lambda length: (lengths[length], length), default=0)
        indices = sorted(filter(_is_index, others), key=lambda index: len(_rows_of(index)))[-1:]
        folds = [fold for other in others if type(other) is list for fold in other[:_MOST_INDICES]]
        indices += [fold[0] for fold in folds if type(fold) in (list, tuple) and fold and _is_index(fold[0])]
        has_part = training > 0 and all(_length(each) != training for each, _ in changed)
        return change.rows, has_part or any(_avoids(index, change.rows) for index in indices)

    def _chosen_at(self, expressions: list[Expression], line: Line) -> Line | None:
        """The longest selection so far in this round of the loop is the training part."""
        parts = [
            each
            for each in expressions
            if each in self._selections
            and each.line <= line
            and each.loop
            and line[1] <= (each.loop.end_lineno or 0)
        ]
        part = max(parts, key=self._selections.__getitem__, default=None)
        if not part or not self._selections[part][1]:
            return None
        index = assignment_of(part.operands[-1], expressions)
        set_at = index.line if index and index.loop is part.loop else None
        if self._indices[part.operands[-1]] and (header := _header_that_names(part)):
            return set_at or header
        return (set_at or part.line) if self._selections[part][0] > self._total / 2 else None


def _header_that_names(part: Expression) -> Line | None:
    """The line `for train, test in ...`, if the first of that pair selects the part, however short."""
    match part.loop, part.operands[-1].node:
        case ast.For(target=ast.Tuple(elts=[ast.Name(id=first), _]), lineno=number), ast.Name(id=index):
            return (part.line[0], number) if index == first else None
    return None


def assignment_of(variable: Expression, expressions: list[Expression]) -> Expression | None:
    """The last of the `expressions` above it that is assigned to this variable."""
    name = variable.node.id if isinstance(variable.node, ast.Name) else None
    assigned = [
        each for each in expressions if getattr(each.target, "id", "") == name and each.line < variable.line
    ]
    return max(assigned, key=lambda each: each.line, default=None)


def _length(value: Any) -> int:
    shape = (len(value),) if type(value) is list else getattr(value, "shape", None)
    return shape[0] if type(shape) is tuple and shape else 0


def _is_index(value: Any) -> bool:
    return isinstance(value, np.ndarray) and value.ndim == 1 and value.dtype.kind in "biu"


def _rows_of(index: np.ndarray) -> set[int]:
    return set((index.nonzero()[0] if index.dtype == bool else index).tolist())


def _avoids(index: np.ndarray, changed: np.ndarray) -> bool:
    """Whether it picks none of the `changed` rows. Class labels repeat, and are no index."""
    rows = _rows_of(index)
    is_valid = index.dtype == bool or len(rows) == len(index)
    return is_valid and bool(changed.any()) and rows.isdisjoint(_rows_of(changed))
