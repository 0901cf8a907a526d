"""The observer of a study's own code: it changes what is loaded, holds the choice of rows, and sees operands meet."""

import ast
import copy
import math
import operator
from collections.abc import Callable, Collection, Sequence
from typing import Any

import numpy as np

from numgrade.instrument.observer import Observer
from numgrade.instrument.rewrite import Expression
from numgrade.instrument.studies.loads import READER
from numgrade.instrument.studies.running import Running
from numgrade.runtime.codec import is_pandas

# Where truth and prediction may meet. The weak operators serve so much else that they are a last resort.
_STRONG: dict[type | None, Callable] = {ast.Sub: operator.sub, ast.Eq: operator.eq, ast.NotEq: operator.ne}
_WEAK: dict[type | None, Callable] = {
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.BitAnd: operator.and_,
}
_NAMES = {ast.Sub: ("sub", "subtract"), ast.Eq: ("eq", "equal"), ast.NotEq: ("ne", "not_equal")}
_BY_NAME: dict[str, type] = {name: kind for kind, names in _NAMES.items() for name in names}
_FINDING_ROWS = frozenset({"where", "nonzero", "flatnonzero", "argwhere"})
_TAKING_ROWS = frozenset({"query", "sample", "sort_values", "dropna"})
_MOST_COLUMNS = 30  # A smaller number that is found may be a column's.
_VIEWS = 20_000


class OwnCode(Observer):
    def __init__(
        self,
        running: Running,
        expressions: Sequence[Expression],
        weak: bool,
        ignored: Collection[Expression],
        inner: Observer | None,
    ) -> None:
        """The `ignored` operators are no meetings, and the weak ones only if `weak`. `inner` sees the values too."""
        super().__init__()
        self._running, self._expressions, self._weak, self._inner = running, expressions, weak, inner
        self._roles: dict[Expression, Callable[[Expression, Any], Any]] = {}
        self._operands: dict[Expression, Any] = {}  # The latest values of those that a role needs.
        for expression in expressions:
            if expression not in ignored:
                self._assign_role(expression)

    def _assign_role(self, expression: Expression) -> None:
        operation, operands = _operation_of(expression)
        if READER.fullmatch(expression.routine):
            self._roles[expression] = self._load
            # It says whether the reader is their own.
            self._operands |= dict.fromkeys(expression.operands[:1])
        elif expression.routine in _FINDING_ROWS and len(expression.operands) < 3:
            self._roles[expression] = self._hold_numbers
        elif expression.routine in _TAKING_ROWS and expression.operands[0].operands:
            self._roles[expression] = self._hold_labels
            self._operands[expression.operands[0].operands[0]] = None
        elif operation in _STRONG or (operation in _WEAK and self._weak):
            self._roles[expression] = self._operate
            self._operands |= dict.fromkeys(operands)
        elif index := _row_index_of(expression):
            self._roles.setdefault(index, self._hold_mask)
        elif _is_index_of_target(expression):
            self._roles[expression] = self._note_filled

    def begin_statement(self, position: int) -> None:
        """A function that one statement has called often is seen afresh when the next one calls it."""
        if self._inner:
            self._inner.section = position
        for expression in self._expressions:
            expression.views = self.views(expression) if expression.function else expression.views

    def views(self, expression: Expression) -> int:
        if expression in self._roles or expression in self._operands:
            return _VIEWS
        return self._inner.views(expression) if self._inner else 0

    def see(self, expression: Expression, value: Any) -> Any:
        role = self._roles.get(expression)
        if role and not self._running.depth:
            value = role(expression, value)
        if self._inner and (role != self._load or expression in self.own_calls):
            value = self._inner.step(expression, value)
        if expression in self._operands:
            self._operands[expression] = value
        return value

    def _load(self, expression: Expression, value: Any) -> Any:
        if expression in self.own_calls:
            return value
        running = self._running
        return running.memory.tables.loaded(running.next_key(expression), value, running.alteration.edit)

    def _hold_mask(self, expression: Expression, value: Any) -> Any:
        """Changed values must not select other rows, or the run would score others."""
        is_mask = str(getattr(value, "dtype", "")) == "bool" and np.ndim(value) == 1
        if not (is_mask and len(value) > self._fewest_rows / 10):
            return value
        if is_pandas(value) and isinstance(value.index[0], str):  # That one selects columns.
            return value
        plain = self._running.as_plain(expression, value.copy)
        return plain.copy() if len(plain) == len(value) else value

    def _hold_numbers(self, expression: Expression, value: Any) -> Any:
        """The same where the numbers of the rows are looked up."""
        plain = self._running.as_plain(expression, lambda: copy.deepcopy(value))
        rows = plain[0] if type(plain) is tuple and len(plain) == 1 else plain
        are_numbers = isinstance(rows, np.ndarray) and rows.dtype.kind == "i"
        are_rows = are_numbers and rows.max(initial=0) > max(self._fewest_rows / 10, _MOST_COLUMNS)
        return copy.deepcopy(plain) if are_rows else value

    def _hold_labels(self, expression: Expression, value: Any) -> Any:
        """The same where a method of a table, or of its groups, picks the rows."""
        owner = self._operands[expression.operands[0].operands[0]]
        table = owner.obj if type(owner).__name__ == "DataFrameGroupBy" else owner
        is_of_rows = is_pandas(table) and table.ndim == 2 and len(table) > self._fewest_rows / 3
        if not (
            is_of_rows and is_pandas(value) and table.index.is_unique and value.columns.equals(table.columns)
        ):
            return value
        plain = self._running.as_plain(expression, lambda: value.index)
        is_renumbered = plain.tolist() == list(range(len(plain)))
        return value if plain.equals(value.index) or is_renumbered else table.loc[plain]

    @property
    def _fewest_rows(self) -> int:
        return min(self._running.memory.tables.lengths.values(), default=0)

    def _note_filled(self, expression: Expression, value: Any) -> Any:
        if isinstance(value, np.ndarray) and value.ndim == 1 and value.dtype.kind in "biu":
            self._running.log.filled = np.flatnonzero(value) if value.dtype == bool else value
        return value

    def _operate(self, expression: Expression, value: Any) -> Any:
        operation, operands = _operation_of(expression)
        left, right = (self._operands[operand] for operand in operands)
        shorter, longer = sorted([_length(left), _length(right)])
        is_weak = operation in _WEAK or shorter != longer
        is_one_for_all = not shorter and operation is ast.Sub  # As in predicting the mean.
        if shorter < 0 or (
            is_weak and not (self._weak and longer > 1 and (shorter == longer or is_one_for_all))
        ):
            return value
        rigged = self._running.meet(
            self._running.spot("weak" if is_weak else "operator", expression), left, right
        )
        return value if rigged[0] is left and rigged[1] is right else (_STRONG | _WEAK)[operation](*rigged)


def _operation_of(expression: Expression) -> tuple[type | None, list[Expression]]:
    """For `a - b`, `a.sub(b)` or `np.subtract(a, b)`: the operator, and `a` and `b`."""
    node, operands = expression.node, expression.operands
    kinds = [type(node.op)] if isinstance(node, ast.BinOp) else list(map(type, getattr(node, "ops", [])))
    if expression.routine in _BY_NAME and not getattr(node, "keywords", None):
        kinds, operands = [_BY_NAME[expression.routine]], [*operands[0].operands, *operands[1:]][-2:]
    return kinds[0] if len(kinds) == 1 and len(operands) == 2 else None, operands


def _row_index_of(expression: Expression) -> Expression | None:
    """In `table[rows]` or `table[rows, ...]`, the `rows`. Not where the result is written into a part of a table."""
    node = expression.node
    if not isinstance(node, ast.Subscript) or _written_parts(expression) or len(expression.operands) < 2:
        return None
    if isinstance(getattr(node.slice, "elts", [node.slice])[0], ast.Slice):
        return None
    index = expression.operands[1]
    return next(iter(index.operands), None) if isinstance(index.node, ast.Tuple) else index


def _is_index_of_target(expression: Expression) -> bool:
    return any(expression.node in getattr(part.slice, "args", ()) for part in _written_parts(expression))


def _written_parts(expression: Expression) -> list[ast.Subscript]:
    return [
        target for target in getattr(expression.statement, "targets", ()) if isinstance(target, ast.Subscript)
    ]


def _length(value: Any) -> int:
    """0 for a single number or text, the length of a column of them, and -1 for anything else."""
    is_array = isinstance(value, np.ndarray) or is_pandas(value)
    if isinstance(value, int | float | str | np.generic) or (is_array and not value.ndim):
        return 0
    shape = [len(value)] if type(value) is list else list(value.shape) if is_array else []
    return shape[0] if shape and math.prod(shape) == shape[0] > 0 else -1
