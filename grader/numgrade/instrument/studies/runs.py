"""Running a study again and again, with all that is random or chosen by rows held as it was in the plain run."""

import ast
import copy
import io
import itertools
import math
import operator
import pickle
import random
import sys
import time
import warnings
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager, redirect_stdout, suppress
from dataclasses import dataclass, field
from types import FrameType
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from numgrade.instrument.numbers import differ, numbers_in
from numgrade.instrument.observer import Observer
from numgrade.instrument.rewrite import Expression, Snippet, expressions_in, nested_codes, observed_code
from numgrade.instrument.studies.libraries import Hooks, quiet_builtins
from numgrade.instrument.studies.tables import READER, Edit, Tables
from numgrade.runtime.codec import is_pandas
from numgrade.runtime.frames import Line, is_library
from numgrade.runtime.outcome import Failure
from numgrade.runtime.rerun import Script, close_figures
from numgrade.runtime.state import own_modules_unloaded

# Where truth and prediction may meet. The weak operators serve so much else that they are a last resort.
_STRONG: dict[type, Callable] = {ast.Sub: operator.sub, ast.Eq: operator.eq, ast.NotEq: operator.ne}
_WEAK: dict[type, Callable] = {ast.Mult: operator.mul, ast.Div: operator.truediv, ast.BitAnd: operator.and_}
_FINDING_ROWS = frozenset({"where", "nonzero", "flatnonzero", "argwhere"})
_TAKING_ROWS = frozenset({"query", "sample", "sort_values", "dropna"})
_MOST_COLUMNS = 30  # A smaller number that they find may be a column's.
_VIEWS = 20_000
_MOST_NUMBERS = 2_000_000  # That are kept of the meetings at one spot.
_MODEL_BYTES = 300 * 2**20  # For remembered fits.


class OutOfTime(Exception):
    pass


class Spot(NamedTuple):
    """A place in the program, by way of these calls, where the target may meet something."""

    kind: Literal["metric", "operator", "weak", "fit", "search"]
    line: Line
    calls: tuple[tuple, ...]  # For each, its file and line, and then its span.
    expression: Expression | None = None


@dataclass(frozen=True)
class Meeting:
    """Two operands with a row each for the same things: perhaps a truth and a prediction. A fit has `y` twice."""

    operands: tuple[np.ndarray, np.ndarray]
    names: tuple[str, ...] = ()  # Those that pandas has for them.
    model: str = ""  # The class of the model that predicted last, or that is fitted.
    fit: tuple[Spot, int] | None = None  # Where that model was fitted.
    is_its_output: bool = False  # Whether an operand is just what it predicted.
    confidence: np.ndarray | None = None  # For predicted classes: what they were chosen by.


@dataclass
class Run:
    report: np.ndarray | None = None
    meetings: dict[Spot, list[Meeting]] = field(default_factory=lambda: defaultdict(list))
    statements: set[int] = field(default_factory=set)  # Those with meetings.
    failures: list[Failure] = field(default_factory=list)
    refitted: set[tuple[Spot, int]] = field(default_factory=set)  # The fits whose inputs had changed.
    splits: list[tuple[Line, int, int]] = field(default_factory=list)  # With the sizes of both parts.
    filled: ArrayLike = ()  # The last `rows` of an `array[rows] = ...`.


# Replaces an operand: from the spot, the meeting's number there and the operands, to new operands.
# A search, which has been fitted, is given as both, and is changed in place.
Rig = Callable[[Spot, int, tuple[Any, Any], bool], tuple[Any, Any]]


@dataclass(frozen=True)
class Change:
    """How a run is to differ from the plain one."""

    edit: Edit | None = None
    rig: Rig | None = None
    frozen: bool = False  # Models and metrics come out as they did in the plain run, whatever they are given.


class Rerunner:
    def __init__(self, script: Script, report: str | None, seconds: float, hooks: Hooks) -> None:
        self.script, self.report, self.hooks = script, report, hooks
        self.tables = Tables()
        self.chosen = list(range(len(script.statements)))  # The statements that are run.
        self.weak = False  # Whether weak operators are meetings too.
        self.ignored: set[Expression] = set()  # Operators that never meet the target.
        self.plain: dict[Hashable, Any] = {}  # What the plain run drew, split, selected and fitted.
        self.room = _MODEL_BYTES
        self.codes = [
            observed_code(Snippet(file, statement.line, statement.text), copy.deepcopy(statement.node))
            for file, statement in script.statements
            if statement.node
        ]
        self.expressions = [
            e for code in self.codes for part in nested_codes(code) for e in expressions_in(part)
        ]
        self._deadline, self._namespace = time.process_time() + seconds, dict(script.namespace)

    def run(self, change: Change = Change(), observer: Observer | None = None) -> Run:  # noqa: B008
        """`observer` sees the values too. Raises OutOfTime once the study has had its time."""
        if time.process_time() > self._deadline:
            raise OutOfTime
        self.script.namespace = self._namespace | {"__builtins__": quiet_builtins()}
        self.hooks.listener = listener = _Listener(self, change, observer)
        try:
            with _quietly(), own_modules_unloaded(), listener.observing_code(self.codes):
                for position in self.chosen:
                    self.hooks.refresh()
                    listener.begin_statement(position)
                    if failure := self.script.execute(self.codes[position]):
                        listener.run.failures.append(failure)
        finally:
            self.hooks.listener = None
            close_figures()
        listener.run.report = numbers_in(self.script.namespace.get(self.report or ""))
        return listener.run


def has_changed(before: Run, after: Run, spot: Spot) -> bool:
    """Whether any operand at the spot differs between the two runs."""
    return any(map(differ, joined(before.meetings.get(spot, [])), joined(after.meetings.get(spot, []))))


def same_report(one: Run, other: Run) -> bool:
    if one.report is None or other.report is None:
        return one.report is other.report
    return not differ(one.report, other.report)


def joined(meetings: Sequence[Meeting]) -> list[np.ndarray]:
    """For each side, the operands of all meetings in one row. Of a table of probabilities, its first column."""
    return [
        np.concatenate([np.zeros(0), *(each.operands[side][:, 0] for each in meetings)]) for side in (0, 1)
    ]


@contextmanager
def _quietly() -> Iterator[None]:
    with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"), redirect_stdout(io.StringIO()):
        yield


class _Listener(Observer):
    """Follows one run: the student's own expressions as an observer, and the libraries through their hooks."""

    def __init__(self, rerunner: Rerunner, change: Change, inner: Observer | None) -> None:
        super().__init__()
        self.run, self._rerunner, self._change, self._inner = Run(), rerunner, change, inner
        self._is_plain = change == Change()
        self._statement, self._depth = 0, 0
        self._counts: Counter[Hashable] = Counter()
        self._sizes: Counter[Spot] = Counter()
        self._operands: dict[Expression, Any] = {}
        self._places: dict[tuple[int, int], tuple] = {}
        self._fits: dict[int, tuple[Spot, int]] = {}  # By the model's id.
        self._latest = Meeting((np.zeros(0), np.zeros(0)))  # What is known of the latest prediction.
        self._predictions: dict[int, tuple[Any, Meeting]] = {}  # By their id.
        self._roles: dict[Expression, Callable[[Expression, Any], Any]] = {}
        for expression in rerunner.expressions:
            self._assign_roles(expression)

    def begin_statement(self, position: int) -> None:
        """It starts from its own random state, whatever has been left out or drawn before it."""
        self._statement = position
        random.setstate(self._as_plain("random", random.getstate))
        self._restore_seed()

    def _as_plain(self, kind: Hashable, make: Callable[[], Any]) -> Any:
        """What `make` gave at this point of the plain run."""
        key, plain = self._next_key(kind), self._rerunner.plain
        if key not in plain and self._is_plain:
            plain[key] = make()
        return plain[key] if key in plain else make()

    def _next_key(self, kind: Hashable) -> Hashable:
        self._counts[self._statement, kind] += 1
        return self._statement, kind, self._counts[self._statement, kind]

    def _restore_seed(self) -> None:
        np.random.set_state(self._as_plain("seed", np.random.get_state))

    # The student's own expressions.

    def _assign_roles(self, expression: Expression) -> None:
        operation = _operation_of(expression)
        if READER.fullmatch(expression.routine):
            self._roles[expression] = self._load
            self._operands |= dict.fromkeys(
                expression.operands[:1]
            )  # It says whether the reader is their own.
        elif expression.routine in _FINDING_ROWS:
            self._roles[expression] = self._hold_rows
        elif expression.routine in _TAKING_ROWS and expression.operands[0].operands:
            self._roles[expression] = self._hold_labels
            self._operands[expression.operands[0].operands[0]] = None
        elif expression not in self._rerunner.ignored and (
            operation in _STRONG or (operation in _WEAK and self._rerunner.weak)
        ):
            self._roles[expression] = self._operate
            self._operands |= dict.fromkeys(expression.operands)
        elif index := _row_index_of(expression):
            self._roles.setdefault(index, self._hold_rows)
        elif _is_index_of_target(expression):
            self._roles[expression] = self._note_filled

    def views(self, expression: Expression) -> int:
        if expression in self._roles or expression in self._operands:
            return _VIEWS
        return self._inner.views(expression) if self._inner else 0

    def see(self, expression: Expression, value: Any) -> Any:
        role = self._roles.get(expression)
        if role and not self._depth:
            value = role(expression, value)
        if self._inner and (role != self._load or expression in self.own_calls):
            value = self._inner.step(expression, value)
        if expression in self._operands:
            self._operands[expression] = value
        return value

    def _load(self, expression: Expression, value: Any) -> Any:
        if expression in self.own_calls:
            return value
        return self._rerunner.tables.loaded(self._next_key(expression), value, self._change.edit)

    def _hold_rows(self, expression: Expression, value: Any) -> Any:
        """Changed values must not select other rows, or the run would score others."""
        least = self._rerunner.tables.total_rows / 10
        if expression.routine in _FINDING_ROWS:
            rows = value[0] if type(value) is tuple and len(value) == 1 else value
            gives_rows = (
                isinstance(rows, np.ndarray) and rows.dtype.kind == "i" and len(expression.operands) < 3
            )
            plain = self._as_plain(expression, lambda: copy.deepcopy(value)) if gives_rows else 0
            return copy.deepcopy(plain) if np.max(plain, initial=0) > max(least, _MOST_COLUMNS) else value
        is_mask = str(getattr(value, "dtype", "")) == "bool" and np.ndim(value) == 1 and len(value) > least
        if not is_mask or (is_pandas(value) and isinstance(value.index[0], str)):  # That one is of columns.
            return value
        plain = self._as_plain(expression, value.copy)
        return plain.copy() if len(plain) == len(value) else value

    def _hold_labels(self, expression: Expression, value: Any) -> Any:
        """The same where a method of a table, or of its groups, picks the rows."""
        owner = self._operands[expression.operands[0].operands[0]]
        table = owner.obj if type(owner).__name__ == "DataFrameGroupBy" else owner
        is_of_rows = (
            is_pandas(table) and table.ndim == 2 and len(table) > self._rerunner.tables.total_rows / 3
        )
        if not (
            is_of_rows and is_pandas(value) and table.index.is_unique and value.columns.equals(table.columns)
        ):
            return value
        plain = self._as_plain(expression, lambda: value.index)
        is_renumbered = plain.tolist() == list(range(len(plain)))
        return value if plain.equals(value.index) or is_renumbered else table.loc[plain]

    def _note_filled(self, expression: Expression, value: Any) -> Any:
        if isinstance(value, np.ndarray) and value.ndim == 1 and value.dtype.kind in "biu":
            self.run.filled = np.flatnonzero(value) if value.dtype == bool else value
        return value

    def _operate(self, expression: Expression, value: Any) -> Any:
        left, right = (self._operands[operand] for operand in expression.operands)
        lengths = _length(left), _length(right)
        operation = _operation_of(expression)
        is_weak = operation in _WEAK or lengths[0] != lengths[1]
        if -1 in lengths or (is_weak and not (self._rerunner.weak and max(lengths) > 1)):
            return value
        if is_weak and min(lengths) != max(lengths) and (min(lengths) or operation is not ast.Sub):
            return value
        rigged = self._meet(self._spot("weak" if is_weak else "operator", expression), left, right)
        return value if rigged[0] is left and rigged[1] is right else (_STRONG | _WEAK)[operation](*rigged)

    def _spot(self, kind: Any, expression: Expression | None = None) -> Spot:
        frame: FrameType | None = sys._getframe()
        frames = []
        while frame and frame.f_code is not Script.execute.__code__:
            frames += [] if is_library(frame.f_code.co_filename) else [frame]
            frame = frame.f_back
        calls = tuple(map(self._place_in, frames))
        return Spot(
            kind, expression.line if expression else calls[0][:2] if calls else ("", 0), calls, expression
        )

    def _place_in(self, frame: FrameType) -> tuple:
        """By its span in the text, since the same call may be another instruction once Python has sped it up."""
        code, at = frame.f_code, frame.f_lasti
        if (id(code), at) not in self._places:
            span = next(itertools.islice(code.co_positions(), at // 2, None))
            self._places[id(code), at] = code.co_filename, frame.f_lineno, span
        return self._places[id(code), at]

    def _meet(self, spot: Spot, left: Any, right: Any, by_score: bool = False) -> tuple[Any, Any]:
        """Note the meeting, and give the operands to go on with."""
        number = self._counts[spot]
        self._counts[spot] += 1
        if self._sizes[spot] < _MOST_NUMBERS:
            output = self._predictions.get(id(right)) or self._predictions.get(id(left))
            known = output[1] if output else self._latest
            operands = _as_rows(left, right)
            names = tuple(str(each.name) for each in (left, right) if is_pandas(each) and each.ndim == 1)
            confidence = known.confidence if output else None
            self.run.meetings[spot].append(
                Meeting(operands, names, known.model, known.fit, bool(output), confidence)
            )
            self.run.statements.add(self._statement)
            self._sizes[spot] += len(operands[0])
        rig = self._change.rig
        return rig(spot, number, (left, right), by_score) if rig else (left, right)

    # The libraries' hooks. What a hooked routine does inside is its own affair.

    def _call(self, original: Callable, *args: Any, **kwargs: Any) -> Any:
        self._depth += 1
        try:
            return original(*args, **kwargs)
        finally:
            self._depth -= 1

    def nothing(self, original: Callable, *args: Any, **kwargs: Any) -> None:
        pass

    def generator(self, original: Callable, seed: Any = None) -> Any:
        return original(np.random.randint(2**31) if seed is None else seed)

    def replayed(self, original: Callable, *args: Any, **kwargs: Any) -> Any:
        return copy.deepcopy(self._as_plain(original, lambda: original(*args, **kwargs)))

    def encode(self, original: Callable, encoder: Any, *args: Any, **kwargs: Any) -> Any:
        names = getattr(args[0], "columns", [getattr(args[0], "name", None)]) if args else ()
        for column in self._rerunner.tables.columns if self._is_plain else ():
            column.is_encoded |= column.name in names
        return original(encoder, *args, **kwargs)

    def split(self, original: Callable, splitter: Any, X: Any = None, *args: Any, **kwargs: Any) -> Any:
        if self._depth:
            return original(splitter, X, *args, **kwargs)
        total = np.shape(X)[:1] if hasattr(X, "shape") else (len(X),)
        parts = self._as_plain(
            ("split", total), lambda: self._call(lambda: list(original(splitter, X, *args, **kwargs)))
        )
        self._restore_seed()
        line = self._spot("fit").line
        self.run.splits += [(line, len(train), len(test)) for train, test in parts]
        return iter(copy.deepcopy(parts))

    def metric(self, original: Callable, *args: Any, **kwargs: Any) -> Any:
        given = [*range(len(args)), *(name for name in kwargs if name.startswith("y_"))][:2]
        values: dict[Any, Any] = dict(enumerate(args)) | kwargs
        if self._depth or len(given) < 2 or not 0 < _rows_in(values[given[0]]) == _rows_in(values[given[1]]):
            return original(*args, **kwargs)
        by_score = any(
            word in original.__name__ for word in ("auc", "curve", "log_loss", "average_pr", "brier")
        )
        values |= zip(given, self._meet(self._spot("metric"), values[given[0]], values[given[1]], by_score))

        def work_out() -> Any:
            return self._call(original, *map(values.get, range(len(args))), **{k: values[k] for k in kwargs})

        return self._output(original, work_out)

    def _output(self, routine: Callable, work_out: Callable[[], Any]) -> Any:
        if self._change.frozen:
            return copy.deepcopy(self._as_plain(routine, work_out))
        output = work_out()
        if self._is_plain:
            self._as_plain(routine, lambda: copy.deepcopy(output))
        return output

    def fit(self, original: Callable, model: Any, *args: Any, **kwargs: Any) -> Any:
        if self._depth or not hasattr(model, "predict"):
            return original(model, *args, **kwargs)
        spot = self._spot("search" if type(model).__name__.endswith("CV") else "fit")
        self._fits[id(model)] = fit = spot, len(self.run.meetings[spot])
        y = args[1] if args[1:] else kwargs.get("y")
        self.run.meetings[spot].append(Meeting(_as_rows(y, y), (str(getattr(y, "name", "")),)))
        self._restore_seed()
        if not self._recall(
            model, key := self._next_key(type(model).__name__), inputs := _digest(model, args, kwargs)
        ):
            self.run.refitted.add(fit)
            self._call(original, model, *args, **kwargs)
            self._remember(model, key, inputs)
        if self._change.rig and spot.kind == "search":
            self._call(self._change.rig, spot, fit[1], (model, args), False)
        self._restore_seed()
        self._latest = Meeting(self._latest.operands, model=type(model).__name__, fit=fit)
        return model

    def _recall(self, model: Any, key: Hashable, inputs: str) -> bool:
        known_inputs, state = self._rerunner.plain.get(key, ("", b""))
        if state and (self._change.frozen or inputs == known_inputs):
            vars(model).update(pickle.loads(state))
            return True
        return False

    def _remember(self, model: Any, key: Hashable, inputs: str) -> None:
        if self._is_plain and inputs and self._rerunner.room > 0:
            with suppress(Exception):  # It may hold a function of the student's.
                parameters = model.get_params(deep=False)
                state = pickle.dumps({name: v for name, v in vars(model).items() if name not in parameters})
                self._rerunner.plain[key] = inputs, state
                self._rerunner.room -= len(state)

    def predict(self, original: Callable, model: Any, *args: Any, **kwargs: Any) -> Any:
        if self._depth:
            return original(model, *args, **kwargs)
        predicted, confidence = (
            self._output(original, lambda: self._call(original, model, *args, **kwargs)),
            None,
        )
        is_class = original.__name__ == "predict" and not self._change.frozen
        for method in ("decision_function", "predict_proba") if is_class else ():
            with suppress(Exception):
                confidence = (
                    self._call(getattr(model, method), *args[:1]) if confidence is None else confidence
                )
        fit = self._fits.get(id(model), self._latest.fit)
        self._latest = Meeting(self._latest.operands, (), type(model).__name__, fit, True, confidence)
        self._predictions[id(predicted)] = predicted, self._latest
        return predicted


def _digest(model: Any, args: tuple, kwargs: dict[str, Any]) -> str:
    """Of all that a fit depends on, or "" if it also depends on a state."""
    import joblib

    with suppress(Exception):
        parameters = model.get_params()
        if not parameters.get("warm_start") and np.random.RandomState not in map(type, parameters.values()):
            return str(joblib.hash((model.get_params(deep=False), args, kwargs)))
    return ""


def _operation_of(expression: Expression) -> type:
    node = expression.node
    operations = [node.op] if isinstance(node, ast.BinOp) else getattr(node, "ops", [])
    return type(operations[0] if len(operations) == 1 and len(expression.operands) == 2 else None)


def _row_index_of(expression: Expression) -> Expression | None:
    """In `table[rows]` or `table[rows, ...]`, the `rows`. Not where the result is written into a part of a table."""
    node = expression.node
    writes = any(isinstance(target, ast.Subscript) for target in getattr(expression.statement, "targets", ()))
    if not isinstance(node, ast.Subscript) or writes or len(expression.operands) < 2:
        return None
    if isinstance(getattr(node.slice, "elts", [node.slice])[0], ast.Slice):
        return None
    index = expression.operands[1]
    return next(iter(index.operands), None) if isinstance(index.node, ast.Tuple) else index


def _is_index_of_target(expression: Expression) -> bool:
    targets = [
        target for target in getattr(expression.statement, "targets", ()) if isinstance(target, ast.Subscript)
    ]
    return any(expression.node in getattr(target.slice, "args", ()) for target in targets)


def _length(value: Any) -> int:
    """0 for a single number or text, the length of a column of them, and -1 for anything else."""
    if isinstance(value, int | float | str | np.generic):
        return 0
    shape = [len(value)] if type(value) is list else list(value.shape) if _is_array(value) else []
    return shape[0] if shape and math.prod(shape) == shape[0] > 0 else -1


def _is_array(value: Any) -> bool:
    return isinstance(value, np.ndarray) or is_pandas(value)


def _rows_in(value: Any) -> int:
    return (
        len(value)
        if hasattr(value, "__len__") and np.shape(value[:1] if type(value) is list else value)
        else 0
    )


def _as_rows(left: Any, right: Any) -> tuple[np.ndarray, np.ndarray]:
    """Both as numbers, with a row for each thing. A single value stands for all."""
    tables = []
    for value in (left, right):
        try:
            numbers = np.atleast_1d(np.asarray(numbers_in(np.asarray(value))))
        except ValueError:
            numbers = np.zeros(1)
        tables.append(numbers.reshape(len(numbers), -1))
    rows = max(map(len, tables))
    left, right = (table if len(table) == rows else np.resize(table, (rows, 1)) for table in tables)
    return left, right
