"""Two watches that say where something in a result was made: a NaN or an infinity, or a list of rows."""

import ast
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from numgrade.instrument.changes import numbers_in
from numgrade.instrument.observer import Observer
from numgrade.instrument.rewrite import Site, Source
from numgrade.runtime.codec import is_pandas
from numgrade.runtime.frames import Line
from numgrade.runtime.watch import Sighting, Watch

_STEPS = 100_000
# What these give is asked for, or is whatever the memory held.
_NOT_ARITHMETIC = frozenset({"empty", "empty_like", "float", "shift", "diff", "reindex"})


@dataclass(frozen=True)
class NonFinite(Watch):
    """Sights each line whose arithmetic makes a NaN or an infinity. On the `cleared` lines it gives 1 instead."""

    sources: tuple[Source, ...]
    cleared: frozenset[Line] = frozenset()

    @property
    def meddles(self) -> bool:
        return True

    @contextmanager
    def around(self, function: Callable, arguments: tuple) -> Iterator[list[Sighting]]:
        observer, seen = _NonFinite(self.cleared), list[Sighting]()
        with observer.observing(function, self.sources):
            yield seen
        seen += observer.sightings.values()


class _NonFinite(Observer):
    def __init__(self, cleared: frozenset[Line]) -> None:
        super().__init__(_STEPS)
        self.sightings: dict[Line, Sighting] = {}
        self._cleared = cleared
        self._bad: dict[Site, np.ndarray | None] = {}  # Where each site's latest value is not finite.

    def see(self, site: Site, value: Any) -> Any:
        numbers = numbers_in(value)
        self._bad[site] = None
        if numbers is not None and np.isfinite(numbers).all():
            return value
        operands = [bad for operand in site.operands if (bad := self._bad.get(operand)) is not None]
        if numbers is None:  # A method, a model or a generator may hand on what went into it.
            self._bad[site] = np.array(True) if operands or self._may_hide_some(site) else None
            return value
        new = self._bad[site] = ~np.isfinite(numbers)
        if site.kind != "compute" or site in self.own_calls or site.routine in _NOT_ARITHMETIC:
            return value
        for bad in operands:
            new = new & ~(bad if _is_entrywise(site) and _fits(bad, new) else np.True_)
        if not new.any():
            return value
        self.sightings.setdefault(site.line, Sighting(site.line, site.name))
        return _with_ones(value, new) if site.line in self._cleared else value

    def _may_hide_some(self, site: Site) -> bool:
        lazy = isinstance(site.node, ast.GeneratorExp | ast.Lambda)
        return lazy and any(bad is not None for bad in self._bad.values())


def _is_entrywise(site: Site) -> bool:
    operation = site.node if isinstance(site.node, ast.BinOp | ast.Call) else site.statement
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

    sources: tuple[Source, ...]
    train: tuple[int, ...]
    test: tuple[int, ...]

    @property
    def meddles(self) -> bool:
        return True

    @contextmanager
    def around(self, function: Callable, arguments: tuple) -> Iterator[list[Sighting]]:
        observer, seen = _Split(self), list[Sighting]()
        with observer.observing(function, self.sources):
            yield seen
        seen += observer.made[-1:] + observer.paired


class _Split(Observer):
    def __init__(self, watch: Split) -> None:
        super().__init__(_STEPS)
        self.made: list[Sighting] = []
        self.paired: list[Sighting] = []
        self._train, self._test = sorted(watch.train), sorted(watch.test)
        self._holding: dict[Site, bool] = {}  # Whether each site's latest value is the training part.

    def see(self, site: Site, value: Any) -> Any:
        if self.paired:
            return value
        self._holding[site] = _holds(value, self._train)
        makes = site.kind != "read" or isinstance(site.node, ast.ListComp | ast.List)
        is_new = site not in self.own_calls and not any(map(self._holding.get, site.operands))
        if self._holding[site] and makes and is_new:
            self.made.append(Sighting(site.line, "", "made"))
        is_pair = isinstance(site.node, ast.Tuple | ast.List) and len(value) == 2
        if is_pair and _holds(value[0], self._train) and _holds(value[1], self._test):
            self.paired.append(Sighting(site.line, "", "paired"))
        return value


def _holds(value: Any, rows: list[int]) -> bool:
    numbers = numbers_in(list(value[: len(rows) + 1]) if type(value) is range else value)
    return numbers is not None and numbers.shape == (len(rows),) and sorted(numbers.tolist()) == rows
