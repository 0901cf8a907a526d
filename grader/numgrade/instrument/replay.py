"""Recording the values of a plain run, and putting some of them back into a run on changed rows."""

import ast
import itertools
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal, NamedTuple

import numpy as np

from numgrade.instrument.blame import Blame, Call, assignment_of
from numgrade.instrument.changes import Change, change_between
from numgrade.instrument.numbers import numbers_in
from numgrade.instrument.observer import Observer
from numgrade.instrument.rewrite import Expression, Snippet
from numgrade.runtime.codec import is_pandas
from numgrade.runtime.frames import Line
from numgrade.runtime.watch import Sighting, Watch

# What makes a changed value a suspect: that the change has spread beyond its rows in it, that it
# picks one thing of several, or merely that it has been moved.
Suspicion = Literal["spread", "choice", "move"]

_NUMBERS_OF_ONE = 50_000  # Once so many are recorded of one expression, its further values are not.
_NUMBERS_IN_ALL = 30_000_000
_MOST_SUSPECTS = 200
_DEEPEST = 4
# Routines, by the last part of their names.
_CHOOSING = re.compile(r"(nan)?(arg|idx)?(min|max)|.*sort.*|n(small|larg)est|argpartition|isclose|index")
_CONVERTING = re.compile(
    r"(as\w*)?array|atleast_1d|Series|DataFrame|copy|astype|float|(to)?list|to_\w+|"
    r"ravel|flatten|reshape|squeeze|reset_index"
)
# The objects of these modules hold their arguments and learn nothing from them.
_HOLDERS = frozenset({"builtins", "functools", "itertools", "collections", "types", "pandas"})


class _Recorded(NamedTuple):
    step: int  # Counts the values of the plain run, from 1.
    value: Any = None
    numbers: np.ndarray | None = None
    is_model: bool = False  # An object that a library made of its arguments, such as a fitted imputer.


Tape = dict[tuple[int, Expression], list[_Recorded]]  # By the observer's section too.


@dataclass(frozen=True)
class Experiment:
    """How the changed run differs from the plain one."""

    changed_rows: int
    total_rows: int
    returned: tuple[float, ...] = ()  # The numbers in the plain run's result.


@dataclass(frozen=True)
class Restore:
    """Which suspects get their plain values back: those up to the step `until`, and those on `line`."""

    suspicion: Suspicion
    until: int = 0
    line: Line | None = None
    lists: bool = False  # Whether the suspects are to be reported.


class Recorder(Observer):
    def __init__(self) -> None:
        super().__init__()
        self.tape: Tape = defaultdict(list)
        self._steps = itertools.count(1)
        self._sizes: Counter[tuple[int, Expression]] = Counter()
        self._room = _NUMBERS_IN_ALL

    def see(self, expression: Expression, value: Any) -> Any:
        if self._sizes[self.section, expression] > _NUMBERS_OF_ONE or self._room < 0:
            return value
        step, numbers = next(self._steps), numbers_in(value)
        if numbers is None:
            made = isinstance(expression.node, ast.Call) and expression not in self.own_calls
            self.tape[self.section, expression].append(_Recorded(step, is_model=made and _is_model(value)))
        else:
            self.tape[self.section, expression].append(_Recorded(step, _copy(value), numbers))
            self._sizes[self.section, expression] += numbers.size
            self._room -= numbers.size
        return value


class Replayer(Observer):
    def __init__(self, tape: Tape, experiment: Experiment, restore: Restore) -> None:
        super().__init__()
        self._tape, self._experiment, self._restore = tape, experiment, restore
        self._blame = Blame(experiment.total_rows)
        self._found: list[tuple[Expression, int, list[Call]]] = []
        self._runs: Counter[tuple[int, Expression]] = Counter()
        self._changes: dict[Expression, Change | None] = {}  # Of each expression's latest value.

    def take_suspects(self) -> list[Sighting]:
        """Those that it has seen since it was last asked, in order."""
        found, self._found = self._found, []
        return [self._sighting(*each) for each in found]

    def see(self, expression: Expression, value: Any) -> Any:
        plain = self._next(expression)
        self._runs[self.section, expression] += 1
        self._changes[expression] = None
        restore = self._restore
        if plain.step > restore.until and not (restore.lists or restore.line):
            return value
        operands = [change for operand in expression.operands if (change := self._changes.get(operand))]
        if plain.numbers is None or (numbers := numbers_in(value)) is None:
            if operands and not plain.is_model:  # `X.mean`, `X.iloc` and `X.rolling(3)` stand for X.
                self._changes[expression] = operands[0]
            return value
        change = change_between(plain.numbers, numbers, self._experiment.changed_rows)
        if change and (suspect := self._suspect(expression, change, operands)):
            if restore.lists and len(self._found) < _MOST_SUSPECTS:
                self._found.append((suspect, plain.step, self._blame.running_calls(suspect)))
            if plain.step <= restore.until or suspect.line == restore.line:
                return self._restored(expression, value, plain.value)
        is_wrapped = isinstance(expression.node, ast.List | ast.Tuple) and len(operands) == 1
        self._changes[expression] = operands[0] if is_wrapped else change
        if restore.lists:
            self._blame.note(expression, value, change)
        return value

    def _next(self, expression: Expression) -> _Recorded:
        recorded, run = self._tape.get((self.section, expression), ()), self._runs[self.section, expression]
        return recorded[run] if run < len(recorded) else _Recorded(0)

    def _restored(self, expression: Expression, value: Any, plain: Any) -> Any:
        if type(value) is list and _is_sorted_in_place(expression):
            value[:] = _copy(plain)
            return value
        return _copy(plain)

    def _suspect(self, expression: Expression, change: Change, operands: list[Change]) -> Expression | None:
        computed = expression.kind == "compute" and expression not in self.own_calls
        if self._restore.suspicion == "choice":
            chooses = isinstance(expression.node, ast.Compare) or _CHOOSING.fullmatch(expression.routine)
            is_key = expression.is_sort_key or _is_sorted_in_place(expression)
            return expression if is_key or (computed and chooses and not _is_rowwise(expression)) else None
        if _CONVERTING.fullmatch(expression.routine):
            return None
        if self._restore.suspicion == "move":
            is_moved = computed or expression.kind == "select" or isinstance(expression.target, ast.Subscript)
            if is_moved:
                return expression
        elif _has_spread(expression, change, operands, computed):
            return expression
        # A model cannot be compared or put back, so it is made from the plain run's arguments instead.
        return expression.call if expression.call and self._next(expression.call).is_model else None

    def _sighting(self, expression: Expression, step: int, calls: list[Call]) -> Sighting:
        call = self._blame.at_fault(calls)
        line = call.line
        if self._restore.suspicion == "spread":
            line = call.chosen_at or self._mixed_by(expression, call) or line
        seen = Sighting(line, expression.name, step=step, routine=expression.routine)
        if line != expression.line:
            seen = replace(
                seen, made_at=expression.line, helper=calls[0].name if call is not calls[0] else ""
            )
        if not self._returning:
            return seen
        is_number = getattr(self._tape[0, expression][0].numbers, "ndim", None) == 0
        lines = {each.line for each in self._returning} if is_number else ()
        return replace(seen, is_returned=expression in self._returning or expression.line in lines)

    def _mixed_by(self, expression: Expression, call: Call) -> Line | None:
        """For `H @ y`, where H is set: a hat matrix, or the weights of a moving average, say which rows are mixed."""
        is_product = isinstance(getattr(expression.node, "op", None), ast.MatMult)
        matrix = assignment_of(expression.operands[0], call.expressions) if is_product else None
        shapes = (
            [getattr(each.numbers, "shape", None) for each in self._tape.get((self.section, matrix), ())]
            if matrix
            else []
        )
        return matrix.line if matrix and (self._experiment.total_rows,) * 2 in shapes else None

    @cached_property
    def _returning(self) -> set[Expression]:
        """Those that work out a number which the function returns, such as the test error."""
        returned = {number for number in self._experiment.returned if not number.is_integer()}
        return {
            expression
            for (_, expression), recorded in self._tape.items()
            if returned and expression.kind == "compute"
            for each in recorded
            if each.numbers is not None
            and each.numbers.ndim <= 1
            and not returned.isdisjoint(each.numbers.flat)
        }


def _has_spread(expression: Expression, change: Change, operands: list[Change], computed: bool) -> bool:
    if expression.kind == "select":
        return change.shape is None
    is_update = computed and isinstance(expression.node, ast.Name | ast.Attribute | ast.Subscript)
    is_added_up = isinstance(expression.statement, ast.AugAssign) and (
        is_update or expression.target is not None
    )
    return (computed and change.has_spread(operands)) or (is_added_up and not len(change.rows))


def _is_rowwise(expression: Expression) -> bool:
    """`predicted == y` scores rows, and chooses nothing."""
    return any(isinstance(op, ast.Eq | ast.NotEq) for op in getattr(expression.node, "ops", ()))


def _is_sorted_in_place(expression: Expression) -> bool:
    return expression.is_owner and expression.call is not None and expression.call.routine == "sort"


def _is_model(value: Any) -> bool:
    kind = type(value)
    return kind.__name__ == "function" or kind.__module__.partition(".")[0] not in _HOLDERS


def _copy(value: Any, depth: int = 0) -> Any:
    """A copy of the data in it. Other objects are shared, since copying them could run the student's code."""
    if isinstance(value, np.ndarray):
        return value.copy("K")
    if is_pandas(value):
        return value.copy()
    if depth < _DEEPEST and type(value) is dict:
        return {key: _copy(item, depth + 1) for key, item in value.items()}
    if depth < _DEEPEST and (type(value) in (list, tuple) or hasattr(type(value), "_make")):
        return getattr(type(value), "_make", type(value))(_copy(item, depth + 1) for item in value)
    return value


@dataclass
class _Memory:
    """What stays beside the student's code between the calls of one search."""

    search: str = ""
    tape: Tape = field(default_factory=dict)
    attempt: int = -1
    observer: Any = None


_memory = _Memory()


@dataclass(frozen=True)
class _OfSearch(Watch):
    snippets: tuple[Snippet, ...]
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
    """The watch that records a function's plain run."""

    @contextmanager
    def around(self, function: Callable, arguments: tuple) -> Iterator[list[Sighting]]:
        recorder = self._observer(Recorder)
        _memory.tape = recorder.tape
        with recorder.observing(function, self.snippets):
            yield []


@dataclass(frozen=True)
class Replay(_OfSearch):
    """The watch that replays it on changed rows, and sights the suspects."""

    experiment: Experiment
    restore: Restore

    @contextmanager
    def around(self, function: Callable, arguments: tuple) -> Iterator[list[Sighting]]:
        replayer = self._observer(lambda: Replayer(_memory.tape, self.experiment, self.restore))
        seen: list[Sighting] = []
        with replayer.observing(function, self.snippets):
            yield seen
        seen += replayer.take_suspects()
