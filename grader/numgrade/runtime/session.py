"""A session with the student's code: run a statement, get a name, call a function, reset to freshly loaded.

Here the student's code runs in this process. The sandbox overrides `_ask` alone, so the two behave alike.
"""

import builtins
from collections.abc import Callable
from types import CodeType
from typing import Any, Literal

from numgrade.model.errors import GradingFault
from numgrade.runtime.arguments import Formula, mapped
from numgrade.runtime.codec import Handle, decode
from numgrade.runtime.interpreter import Callback, Interpreter, Request, Reset, Task
from numgrade.runtime.outcome import Failure, Outcome

Verb = Literal["execute", "run", "get", "call"]


class Proxy:
    """An object of the student's, as a check holds it."""

    _handle: Handle


# Turns a handle into the object that a check is given for it.
Wrap = Callable[[Handle], Any]


class Session:
    """Code in `namespace`. With `output_bytes`, what it prints is captured, and may not exceed that."""

    def __init__(self, namespace: dict[str, Any], output_bytes: float | None = None) -> None:
        self._interpreter = Interpreter(namespace, self._answer, output_bytes)
        self._callbacks: dict[int, Callable] = {}
        self._handles: set[int] = set()  # Those that lead to an object.
        self._resets: list[Reset] = []  # They go with the next request, to save a round trip.
        self.undefined: dict[str, str] = {}  # The names that were not defined for a cause of ours, with it.

    def execute(self, step: CodeType | Task, seconds: float | None = None) -> Outcome:
        """Run a statement or a task as the program's next step, with `seconds` in place of the usual time limit."""
        return self._exchange("execute", step, seconds=seconds)

    def run(self, task: Task, seconds: float) -> Outcome:
        """Run a task that leaves the program as it is."""
        return self._exchange("run", task, seconds=seconds)

    def restart(self) -> None:
        """Start again from before the first step, in a new process. Only the sandbox can."""
        raise NotImplementedError

    def get(self, request: Request, wrap: Wrap = lambda handle: handle) -> Outcome:
        return self._exchange("get", request, wrap)

    def call(self, request: Request, wrap: Wrap = lambda handle: handle) -> Outcome:
        args, kwargs = mapped((request.args, request.kwargs), self._sent)
        stand_ins = {name: self._callback(f, labels=True) for name, f in request.stand_ins.items()}
        return self._exchange("call", request._replace(args=args, kwargs=kwargs, stand_ins=stand_ins), wrap)

    def reset(self, forget: bool = False) -> None:
        """Back to freshly loaded. The objects behind handles stay as they are, unless we `forget` them."""
        if forget:
            self._resets.clear()
            self._callbacks.clear()
            self._handles.clear()
        if not self._resets or self._resets[-1] is Reset.OBJECTS:
            self._resets.append(Reset.ALL if forget else Reset.PROGRAM)

    def undo(self) -> None:
        """The objects behind handles go back to what they were at the last reset."""
        if self._handles:
            self._resets.append(Reset.OBJECTS)

    def _ask(self, verb: Verb, argument: Any, resets: list, seconds: float | None = None) -> Outcome:
        return carry_out(self._interpreter, verb, argument, resets)

    def _exchange(
        self, verb: Verb, argument: Any, wrap: Wrap = lambda handle: handle, seconds: float | None = None
    ) -> Outcome:
        def found(handle: Handle) -> Any:
            self._handles.add(handle.number)
            return wrap(handle) if handle.number else handle

        if isinstance(argument, Request) and argument.owner:
            self._require(argument.owner)
        resets, self._resets = self._resets, []
        outcome = self._ask(verb, argument, resets, seconds)
        try:
            return outcome._replace(value=decode(outcome.value, found))
        except ValueError:
            return Outcome(failure=Failure("crashed", "it wrote to the grader's connection"))

    def _require(self, handle: Handle) -> Handle:
        if handle.number not in self._handles:
            raise GradingFault(f"a {handle.type_name} of this work was lost when its process ended")
        return handle

    def _sent(self, value: Any) -> Any:
        if isinstance(value, Proxy):
            return self._require(value._handle)
        return self._callback(value) if callable(value) and not isinstance(value, Formula) else value

    def _callback(self, function: Callable, labels: bool = False) -> Callback:
        number = len(self._callbacks) + 1  # Lower numbers are the sandbox's own.
        self._callbacks[number] = function
        return Callback(number, labels)

    def _answer(self, number: int, arguments: Any) -> tuple[str, Any]:
        """Call a callback for the student's code. Gives the name of its exception, or "", and its result or text."""
        try:
            args, kwargs = decode(arguments)
            return "", mapped(self._callbacks[number](*args, **kwargs), self._sent)
        except Exception as error:
            return next(k.__name__ for k in type(error).__mro__ if k.__name__ in vars(builtins)), str(error)


class TrustedSession(Session):
    """For a function that is probed under plain pytest: its arguments and its randomness stay its own."""

    def call(self, request: Request, wrap: Wrap = lambda handle: handle) -> Outcome:
        return super().call(request._replace(seed=None), wrap)

    def _sent(self, value: Any) -> Any:
        return super()._sent(value) if isinstance(value, Proxy) else value


def carry_out(interpreter: Interpreter, verb: Verb, argument: Any, resets: list[Reset]) -> Outcome:
    """Make the pending `resets`, and call the interpreter's method `verb`."""
    for reset in resets:
        interpreter.reset(reset)
    return getattr(interpreter, verb)(argument)
