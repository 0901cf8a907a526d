"""The side of a session that holds the student's code. It runs statements, looks names up and makes calls."""

import builtins
import inspect
import io
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from enum import IntEnum
from types import CodeType
from typing import Any, NamedTuple

from numgrade.model.messages import printable
from numgrade.runtime.arguments import Formula, alike, copy_of, mapped
from numgrade.runtime.codec import Handle, encode, nowhere, plain
from numgrade.runtime.endless_loops import LoopGuard
from numgrade.runtime.outcome import Failure, LimitReached, Outcome, failure_of
from numgrade.runtime.state import Snapshot, close_figures, reseed
from numgrade.runtime.watch import Watch
from numgrade.source.branches import REACHED
from numgrade.source.newer_syntax import needs_newer_python
from numgrade.source.statements import Statement, compile_statement

_PRINTED_BYTES = 1500

# From a callback's number and its encoded arguments, to the name of an exception (or "") and the result.
CallbackHandler = Callable[[int, Any], tuple[str, Any]]
# Code of ours that is sent to run beside the student's: from their globals to data.
Task = Callable[[dict[str, Any]], Any]


@dataclass(frozen=True)
class Callback:
    """Stands for a callable that stays with the checks."""

    number: int
    labels: bool = False  # Whether it is given pandas objects as they are, and not as arrays.


class Reset(IntEnum):
    PROGRAM = 1  # Back to freshly loaded. The objects behind handles stay as they are.
    ALL = 2  # Those objects are forgotten too.
    OBJECTS = 3  # Those objects go back to what they were at the last reset.


class Request(NamedTuple):
    """A name to look up, or to call with these arguments."""

    name: str  # A global; or an attribute of `owner`, where "" is the owner itself.
    owner: Handle | None = None
    args: tuple = ()
    kwargs: Mapping[str, Any] = {}
    watch: Watch | None = None
    seed: int | None = None  # Seeds `random` and `numpy.random` first.
    labels: bool = True  # Whether a pandas result keeps them.
    stand_ins: Mapping[str, Any] = {}  # They replace these globals during the call.

    @property
    def meddles(self) -> bool:
        """Whether its watch changes what the code does."""
        return bool(self.watch and self.watch.meddles)


def compiled(file: str, statement: Statement, flags: int) -> tuple[CodeType | None, Failure | None]:
    """The statement's code, with its loops guarded, or else its syntax error."""
    line, text, cause = statement.error_line, statement.error, ""
    if statement.node:
        try:
            node = LoopGuard().visit(statement.node) if "while" in statement.text else statement.node
            return compile_statement(node, file, flags), None
        except (SyntaxError, RecursionError) as error:  # Such as `return` outside a function.
            line, text = getattr(error, "lineno", None) or statement.line, getattr(error, "msg", str(error))
            cause = "top-level await" if text == "'await' outside function" else ""  # Jupyter allows it.
    elif needs_newer_python(statement.text):
        cause = "syntax of a newer Python"
    return None, Failure("raised", text, ("SyntaxError",), ((file, line),), cause)


class Interpreter:
    """Values come back encoded. With `output_bytes`, what the code prints is kept from the terminal."""

    def __init__(
        self, namespace: dict[str, Any], call_back: CallbackHandler, output_bytes: float | None
    ) -> None:
        self._namespace, self._call_back, self._output_bytes = namespace, call_back, output_bytes
        self._loaded, self._before_experiment = Snapshot(), Snapshot()
        self._objects: dict[int, object] = {}
        self._numbers: dict[int, int] = {}  # By an object's id.
        self._last_number = time.monotonic_ns()  # So that a handle means nothing to another interpreter.

    def execute(self, step: CodeType | Task) -> Outcome:
        """Run the program's next step. From now on, a reset leads back to the state that it leaves."""
        self._loaded = Snapshot()
        if not isinstance(step, CodeType):
            return self.run(step)
        outcome = self._captured(lambda: Outcome(eval(step, self._namespace)))
        if "show" in step.co_names:
            close_figures()
        return outcome

    def run(self, task: Task) -> Outcome:
        return self._captured(lambda: Outcome(encode(task(self._namespace))))

    def get(self, request: Request) -> Outcome:
        def run() -> Outcome:
            value = self._find(request)
            if value is ...:
                return Outcome(failure=Failure("absent", request.name))
            return Outcome(encode(value, self._keep, request.labels))

        return self._captured(run)

    def call(self, request: Request) -> Outcome:
        return self._captured(lambda: self._call(request))

    def reset(self, how: Reset) -> None:
        if how is Reset.OBJECTS:
            self._before_experiment.restore()
            return
        self._loaded.restore()
        if how is Reset.ALL:
            self._objects.clear()
            self._numbers.clear()
        self._before_experiment = Snapshot()
        for value in self._objects.values():
            self._before_experiment.include(value)

    def _call(self, request: Request) -> Outcome:
        function = self._find(request)
        if not callable(function):
            return Outcome(failure=Failure("absent", request.name))
        given = (*request.args, *request.kwargs.values())
        handed = mapped(given, self._received)
        args, kwargs = handed[: len(request.args)], dict(zip(request.kwargs, handed[len(request.args) :]))
        if request.seed is not None:
            reseed(request.seed)
        REACHED.clear()
        watching = request.watch.around(function, handed) if request.watch else nullcontext([])
        with self._standing_in(request.stand_ins) if request.stand_ins else nullcontext(), watching as seen:
            result = function(*args, **kwargs)
            # An object stays one although it can be iterated. A generator does its work only now.
            is_object = isinstance(function, type) or id(result) in self._numbers
            value = encode(self._keep(result) if is_object else result, self._keep, request.labels)
        changed = tuple(i for i, pair in enumerate(zip(given, handed)) if not alike(*pair))
        return Outcome(value, None, changed, tuple(seen), tuple(REACHED))

    def _find(self, request: Request) -> Any:
        """The object that `request` names, or `...` if there is none, as for a placeholder that nobody replaced."""
        if request.owner is None:
            value = self._namespace.get(request.name, ...)
            self._loaded.include(value)
            return value
        owner = self._objects[request.owner.number]
        return getattr(owner, request.name, ...) if request.name else owner

    def _keep(self, value: object) -> Handle:
        number = self._numbers.get(id(value))
        if number is None:
            number = self._numbers[id(value)] = self._last_number = self._last_number + 1
            self._objects[number] = value
        kind = (
            f"function {getattr(value, '__name__', '')}" if inspect.isroutine(value) else type(value).__name__
        )
        return Handle(number, kind)

    def _received(self, value: Any) -> Any:
        if isinstance(value, Handle):
            return self._objects[value.number]
        if isinstance(value, Callback):
            return self._untraced(lambda *args, **kwargs: self._ask(value, args, kwargs))
        return self._local_formula(value) if isinstance(value, Formula) else copy_of(value)

    def _ask(self, callback: Callback, args: tuple, kwargs: dict[str, Any]) -> Any:
        error, value = self._call_back(callback.number, encode([args, kwargs], nowhere, callback.labels))
        if error:
            raise getattr(builtins, error)(value)
        return mapped(value, self._received)

    def _local_formula(self, formula: Callable) -> Callable:
        """A formula holds no secret, so it is worked out here, which saves a round trip on each call."""

        def work_out(*args: Any, **kwargs: Any) -> Any:
            result = formula(*plain(args), **(kwargs and plain(kwargs)))
            return mapped(result, lambda part: self._local_formula(part) if callable(part) else part)

        return self._untraced(work_out)

    @staticmethod
    def _untraced(function: Callable) -> Callable:
        """`function`, hidden from the tracer: what a check's callable does is not the student's doing."""

        def callback(*args: Any, **kwargs: Any) -> Any:
            tracer = sys.gettrace()
            sys.settrace(None)
            try:
                return function(*args, **kwargs)
            finally:
                sys.settrace(tracer)

        return callback

    @contextmanager
    def _standing_in(self, stand_ins: Mapping[str, Any]) -> Iterator[None]:
        theirs = {name: self._namespace.get(name, ...) for name in stand_ins}
        self._namespace.update(mapped(stand_ins, self._received))
        try:
            yield
        finally:
            self._namespace.update(theirs)

    def _captured(self, run: Callable[[], Outcome]) -> Outcome:
        """The outcome of `run`, with any exception as its failure, and with what was printed."""
        streams, tail = (sys.stdin, sys.stdout, sys.stderr), _Tail(self._output_bytes or 0)
        if self._output_bytes:
            sys.stdin = io.StringIO()
            sys.stdout = sys.stderr = io.TextIOWrapper(tail, "utf-8", "replace", write_through=True)
        try:
            outcome = run()
        except KeyboardInterrupt:
            raise
        except BaseException as error:
            outcome = Outcome(failure=failure_of(error))
        finally:
            sys.stdin, sys.stdout, sys.stderr = streams
        return outcome._replace(printed=tail.text) if tail.kept else outcome


class _Tail(io.RawIOBase):
    """Counts what is printed, and keeps the end of it."""

    name = "<stdout>"

    def __init__(self, room: float) -> None:
        self._room, self.written, self.kept = room, 0, b""

    @property
    def text(self) -> str:
        return printable(self.kept.decode(errors="replace"))

    def writable(self) -> bool:
        return True

    def close(self) -> None:
        """A logger may keep the stream, and write to it during a later request."""

    def fileno(self) -> int:
        return 1

    def write(self, data: Any) -> int:
        self.written += len(data)
        if self.written > self._room:
            raise LimitReached("output_mib")
        self.kept = (self.kept + bytes(data[-_PRINTED_BYTES:]))[-_PRINTED_BYTES:]
        return len(data)
