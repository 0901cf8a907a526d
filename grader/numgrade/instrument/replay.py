"""The two watches that locate a leak: one records a plain run, and one puts its values back into a changed run."""

import ast
import itertools
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

import numpy as np

from numgrade.instrument.attributing import Rows, Selection, assigned_at, attribute
from numgrade.instrument.changes import Change, change_between, numbers_in, snapshot
from numgrade.instrument.observer import Observer, TooLong
from numgrade.instrument.rewrite import Site, Source
from numgrade.runtime.codec import is_pandas
from numgrade.runtime.frames import Line
from numgrade.runtime.watch import Sighting, Watch

# What makes a changed value a suspect: that the change has spread beyond its rows in it, that it
# picks one thing of several, or merely that it has been moved.
Suspicion = Literal["spread", "decision", "move"]

_STEPS = 30_000
_BUSY = 200  # In a run that is too long, a line that ran this often is left unobserved next time.
# Routines, by the last part of their names.
_DECIDING = re.compile(r"(nan)?(arg|idx)?(min|max)|.*sort.*|n(small|larg)est|argpartition|isclose")
_CONVERTING = re.compile(
    r"(as\w*)?array|atleast_1d|Series|DataFrame|copy|astype|float|(to)?list|to_\w+|"
    r"ravel|flatten|reshape|squeeze|reset_index"
)
_SCORING = re.compile(r".*(score|_error)")
_RUNNING = ("cumsum", "expanding", "ewm")
# The objects of these modules hold their arguments and learn nothing from them.
_HOLDERS = frozenset({"builtins", "functools", "itertools", "collections", "types"})


class _Entry(NamedTuple):
    step: int  # Counts the values of the plain run, from 1.
    value: Any = None
    numbers: np.ndarray | None = None
    is_model: bool = False  # An object that a library made of its arguments, such as a fitted imputer.


_Tape = dict[Site, list[_Entry]]


@dataclass
class _Memory:
    """What stays beside the student's code between the calls of one search."""

    search: str = ""
    tape: _Tape = field(default_factory=dict)
    unobserved: frozenset[Line] = frozenset()
    attempt: int = -1
    observer: Any = None


_memory = _Memory()


@dataclass(frozen=True)
class _OfSearch(Watch):
    sources: tuple[Source, ...]
    search: str
    attempt: int  # Tells a new attempt from a further call within one.

    @property
    def meddles(self) -> bool:
        return True

    def _observer(self, new: Callable[[], Observer]) -> Any:
        global _memory
        if _memory.search != self.search:
            _memory = _Memory(self.search)
        if _memory.attempt != self.attempt:
            _memory.attempt, _memory.observer = self.attempt, new()
        return _memory.observer


@dataclass(frozen=True)
class Record(_OfSearch):
    """Keeps every value of a plain run. If that is too long it fails, and is worth trying again."""

    @contextmanager
    def around(self, function: Callable, arguments: tuple) -> Iterator[list[Sighting]]:
        recorder = self._observer(_Recorder)
        tape = _memory.tape = recorder.tape
        try:
            with recorder.observing(function, self.sources, _memory.unobserved):
                yield []
        except TooLong:
            _memory.unobserved |= {site.line for site, entries in tape.items() if len(entries) > _BUSY}
            raise


@dataclass(frozen=True)
class Mend(_OfSearch):
    """Puts the plain run's value in the place of each suspect, up to the step `until` of that run.

    It sights the step of each suspect, and describes the one at the step `described`.
    """

    rows: Rows
    spread_over: int  # How many rows differ from the recorded case's, in all its arguments together.
    returned: tuple[float, ...]  # The numbers in the plain run's result.
    suspicion: Suspicion
    until: int
    described: int = 0
    cleared: frozenset[Line] = frozenset()  # Whatever changes on these lines is replaced as well.
    after: Line | None = None  # There are no suspects on this line, or before it has run.

    @contextmanager
    def around(self, function: Callable, arguments: tuple) -> Iterator[list[Sighting]]:
        mender = self._observer(lambda: _Mender(self, _memory.tape))
        mender.sightings = []
        with mender.observing(function, self.sources, _memory.unobserved):
            yield mender.sightings


class _Recorder(Observer):
    def __init__(self) -> None:
        super().__init__(_STEPS)
        self.tape: _Tape = defaultdict(list)
        self._steps = itertools.count(1)

    def see(self, site: Site, value: Any) -> Any:
        numbers = numbers_in(value)
        if numbers is not None:
            entry = _Entry(next(self._steps), snapshot(value), numbers)
        else:
            made = isinstance(site.node, ast.Call) and site not in self.own_calls
            entry = _Entry(next(self._steps), is_model=made and _is_model(value))
        self.tape[site].append(entry)
        return value


def _is_model(value: Any) -> bool:
    kind = type(value)
    return kind.__name__ == "function" or not (
        kind.__module__ in _HOLDERS or isinstance(value, np.ndarray) or is_pandas(value)
    )


class _Mender(Observer):
    def __init__(self, watch: Mend, tape: _Tape) -> None:
        super().__init__(2 * _STEPS)
        self.sightings: list[Sighting] = []
        self._watch, self._tape = watch, tape
        self._runs: Counter[Site] = Counter()
        self._changes: dict[Site, Change | None] = {}  # Of each site's latest value.
        self._selections: list[Selection] = []
        self._begun = watch.after is None

    def see(self, site: Site, value: Any) -> Any:
        plain = self._next(site)
        self._runs[site] += 1
        self._changes[site] = None
        self._begun |= site.line == self._watch.after
        if plain.step > self._watch.until and site.line not in self._watch.cleared:
            return value
        operands = [change for operand in site.operands if (change := self._changes.get(operand))]
        if plain.numbers is None or (numbers := numbers_in(value)) is None:
            if isinstance(site.node, ast.Attribute) and operands:  # `X.mean` and `X.iloc` stand for X.
                self._changes[site] = operands[0]
            return value
        if not (change := change_between(plain.numbers, numbers, self._watch.spread_over)):
            return value
        if self._is_replaced(site, plain.step, change, operands):
            if type(value) is list and _is_sorted_in_place(site):
                value[:] = snapshot(plain.value)
                return value
            return snapshot(plain.value)
        listed = isinstance(site.node, ast.List | ast.Tuple) and len(operands) == 1
        self._changes[site] = operands[0] if listed else change
        before = _among(operands)
        if site.kind != "read" and site not in self.own_calls and change.among not in (0, before):
            self._selections.append(Selection(site, before, change.among))
        return value

    def _next(self, site: Site) -> _Entry:
        entries, run = self._tape.get(site, ()), self._runs[site]
        return entries[run] if run < len(entries) else _Entry(0)

    def _is_replaced(self, site: Site, step: int, change: Change, operands: list[Change]) -> bool:
        # A model cannot be compared or put back, so it is made from the plain run's arguments instead.
        model = site.call if site.call and self._next(site.call).is_model else None
        if site.line in self._watch.cleared:
            return bool(model or site.kind != "read" or (site.call and not site.is_owner))
        if not self._begun or site.line == self._watch.after:
            return False
        rows = self._watch.rows
        if (
            rows.in_time_order
            and change.shape
            and change.shape[0] == rows.total
            and change.first > rows.changed[-1]
        ):
            return False  # A value has only been carried forward in time.
        if self._is_suspect(site, change, operands):
            self._sight(site, step, change.shape, _among(operands))
        elif model and self._watch.suspicion != "decision":
            self._sight(model, step, None, change.among)
        else:
            return False
        return True

    def _is_suspect(self, site: Site, change: Change, operands: list[Change]) -> bool:
        computed = site.kind == "compute" and site not in self.own_calls
        if self._watch.suspicion == "decision":
            decides = isinstance(site.node, ast.Compare) or bool(_DECIDING.fullmatch(site.routine))
            return site.is_sort_key or _is_sorted_in_place(site) or (computed and decides)
        is_update = site.kind == "compute" and isinstance(site.node, ast.Name | ast.Attribute | ast.Subscript)
        added_up = isinstance(site.statement, ast.AugAssign) and (is_update or site.target is not None)
        if self._watch.suspicion == "spread":
            if site.kind == "select" and change.shape is None:
                return True
            return (computed and change.has_spread(operands)) or (added_up and not change.among)
        padded = change.shape == (change.among,) and any(0 < o.among < change.among for o in operands)
        if _CONVERTING.fullmatch(site.routine) or padded:
            return False
        return computed or site.kind == "select" or added_up or isinstance(site.target, ast.Subscript)

    def _sight(self, site: Site, step: int, shape: tuple[int, ...] | None, among: int) -> None:
        self.sightings.append(Sighting(site.line, "", "suspect", step))
        if step != self._watch.described:
            return
        self.sightings += attribute(site, self._watch.rows, among, self._selections)
        is_series = shape is not None and len(shape) == 1 and 2 * shape[0] > among > 0
        if is_series and isinstance(getattr(site.node, "op", None), ast.MatMult):
            # The other factor says which rows are mixed: a hat matrix, or the weights of a moving average.
            factors = [operand for operand in site.operands if not self._changes.get(operand)]
            self.sightings += [Sighting(line, "", "near") for f in factors for line in assigned_at(f)]
        rows, neighbours = self._watch.rows, [other for other in self._tape if other.line == site.line]
        runs_on = rows.in_time_order and (is_series or site.routine in _RUNNING)
        traits = {
            "result": shape == () and self._is_returned(site),
            "score": bool(_SCORING.fullmatch(site.routine)) or any(map(self._is_returned, neighbours)),
            # A running sum, or another fold's model, is harmless until it is used in the wrong place.
            "misplaced": runs_on or rows.total > among >= rows.total / 2,
        }
        self.sightings += [Sighting(site.line, "", trait) for trait, has in traits.items() if has]

    def _is_returned(self, site: Site) -> bool:
        """Whether it works out a number that the function returns, such as the test error."""
        returned = {number for number in self._watch.returned if not number.is_integer()}
        return site.kind == "compute" and any(
            entry.numbers is not None and entry.numbers.ndim <= 1 and returned & set(entry.numbers.flat)
            for entry in self._tape[site]
        )


def _is_sorted_in_place(site: Site) -> bool:
    return site.is_owner and site.call is not None and site.call.routine == "sort"


def _among(changes: list[Change]) -> int:
    return max((change.among for change in changes), default=0)
