"""Two watches that say where something in a result was made: a NaN or an infinity, or a list of rows."""

import ast
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from numgrade.instrument.numbers import numbers_in
from numgrade.instrument.observer import Observer
from numgrade.instrument.rewrite import Expression, Snippet
from numgrade.runtime.codec import is_pandas
from numgrade.runtime.frames import Line
from numgrade.runtime.watch import Sighting, Watch

# What these give is asked for, or is whatever the memory held.
_NOT_ARITHMETIC = frozenset({"empty", "empty_like", "float", "shift", "diff", "reindex"})


@dataclass(frozen=True)
class NonFinite(Watch):
    """Sights each line whose arithmetic makes a NaN or an infinity. On the `cleared` lines it gives 1 instead."""

    snippets: tuple[Snippet, ...]
    cleared: frozenset[Line] = frozenset()

    @property
    def meddles(self) -> bool:
        return True

    @contextmanager
    def around(self, function: Callable, arguments: tuple) -> Iterator[list[Sighting]]:
        observer, seen = _NonFinite(self.cleared), list[Sighting]()
        with observer.observing(function, self.snippets):
            yield seen
        seen += observer.sightings.values()


class _NonFinite(Observer):
    def __init__(self, cleared: frozenset[Line]) -> None:
        super().__init__()
        self.sightings: dict[Line, Sighting] = {}
        self._cleared = cleared
        self._bad: dict[
            Expression, np.ndarray | None
        ] = {}  # Where each expression's latest value is not finite.

    def views(self, expression: Expression) -> int:
        return 10_000  # A descent may take long to diverge.

    def see(self, expression: Expression, value: Any) -> Any:
        numbers = numbers_in(value)
        self._bad[expression] = None
        if numbers is not None and np.isfinite(numbers).all():
            return value
        operands = [bad for operand in expression.operands if (bad := self._bad.get(operand)) is not None]
        if numbers is None:  # A method, a model or a generator may hand on what went into it.
            self._bad[expression] = np.array(True) if operands or self._may_hide_some(expression) else None
            return value
        new = self._bad[expression] = ~np.isfinite(numbers)
        if (
            expression.kind != "compute"
            or expression in self.own_calls
            or expression.routine in _NOT_ARITHMETIC
        ):
            return value
        for bad in operands:
            new = new & ~(bad if _is_entrywise(expression) and _fits(bad, new) else np.True_)
        if not new.any():
            return value
        self.sightings.setdefault(expression.line, Sighting(expression.line, expression.name))
        return _with_ones(value, new) if expression.line in self._cleared else value

    def _may_hide_some(self, expression: Expression) -> bool:
        lazy = isinstance(expression.node, ast.GeneratorExp | ast.Lambda)
        return lazy and any(bad is not None for bad in self._bad.values())


def _is_entrywise(expression: Expression) -> bool:
    operation = expression.node if isinstance(expression.node, ast.BinOp | ast.Call) else expression.statement
    return isinstance(operation, ast.BinOp | ast.AugAssign) and not isinstance(operation.op, ast.MatMult)


def _fits(part: np.ndarray, whole: np.ndarray) -> bool:
    with suppress(ValueError):
        return np.broadcast_shapes(part.shape, whole.shape) == whole.shape
    return False


def _with_ones(value: Any, where: np.ndarray) -> Any:
    if is_pandas(value):
        return value.mask(where, 1.0)
    if isinstance(value, tuple):
        return tuple(np.nan_to_num(item, nan=1.0, posinf=1.0, neginf=1.0) for item in value)
    return np.where(where, 1.0, value)[()]


@dataclass(frozen=True)
class Split(Watch):
    """Sights the lines that make this training part, and then the one that pairs it with this test part."""

    snippets: tuple[Snippet, ...]
    train: tuple[int, ...]
    test: tuple[int, ...]

    @property
    def meddles(self) -> bool:
        return True

    @contextmanager
    def around(self, function: Callable, arguments: tuple) -> Iterator[list[Sighting]]:
        observer, seen = _Split(self), list[Sighting]()
        with observer.observing(function, self.snippets):
            yield seen
        seen += observer.made[-1:] + observer.paired


class _Split(Observer):
    def __init__(self, watch: Split) -> None:
        super().__init__()
        self.made: list[Sighting] = []
        self.paired: list[Sighting] = []
        self._train, self._test = sorted(watch.train), sorted(watch.test)
        self._holding: dict[
            Expression, bool
        ] = {}  # Whether each expression's latest value is the training part.

    def see(self, expression: Expression, value: Any) -> Any:
        if self.paired:
            return value
        self._holding[expression] = _holds(value, self._train)
        makes = expression.kind != "read" or isinstance(expression.node, ast.ListComp | ast.List)
        is_new = expression not in self.own_calls and not any(map(self._holding.get, expression.operands))
        if self._holding[expression] and makes and is_new:
            self.made.append(Sighting(expression.line))
        is_pair = isinstance(expression.node, ast.Tuple | ast.List) and len(value) == 2
        if is_pair and _holds(value[0], self._train) and _holds(value[1], self._test):
            self.paired.append(Sighting(expression.line))
        return value


def _holds(value: Any, rows: list[int]) -> bool:
    numbers = numbers_in(list(value[: len(rows) + 1]) if type(value) is range else value)
    return numbers is not None and numbers.shape == (len(rows),) and sorted(numbers.tolist()) == rows
