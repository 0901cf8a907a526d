"""Letting a probe take an ordinary Python function: in a check, in a notebook's test cell or under plain pytest."""

import inspect
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import replace
from typing import Any

from numgrade.checks.functions import Case, Function, Instance, Submission, as_data, show_calls
from numgrade.checks.harness import Harness, LoggedCall, root_of
from numgrade.checks.program import Program
from numgrade.model.findings import CheckFailed, Finding
from numgrade.model.limits import Limits
from numgrade.model.work import MORE, Interface
from numgrade.runtime.arguments import copied
from numgrade.runtime.codec import plain
from numgrade.runtime.outcome import Failure, Outcome
from numgrade.runtime.session import TrustedSession
from numgrade.runtime.watch import Watch

RUNNING: ContextVar[Harness | None] = ContextVar("running", default=None)  # Of the check that is running.
_notebooks: list[Program] = []  # The one whose test cell is running in this process.


def as_function(function: Function | Callable, case: Case) -> Function:
    """A method, a check's own function around the submission, or a trusted function, in the form that probes use."""
    if isinstance(function, Function):
        return function
    if isinstance(function, Instance):
        return function._as_function()
    inspect.signature(function).bind(**case)
    harness = RUNNING.get()
    return _Composite(function, harness) if harness else _trusted(function)


def _trusted(function: Callable) -> Function:
    """`function` as a Function that runs in this process, and is given the case by keyword."""
    name = getattr(function, "__name__", "function")
    session = TrustedSession({name: function})
    program = replace(_notebooks[-1], session=session) if _notebooks else Program(session)
    return Function(name, (MORE,), Harness(program, Interface({name: ()}), Limits()))


@contextmanager
def offering_probes(program: Program, limits: Limits, namespace: dict[str, Any]) -> Iterator[None]:
    """Surrounds a notebook's test cell. Probes then know the program's lines, and `submission` offers its globals."""
    theirs = {name: namespace[name] for name in namespace.keys() & {"submission"}}
    variables = tuple(name for name, value in namespace.items() if not inspect.isfunction(value))
    functions: dict[str, tuple[str, ...]] = dict.fromkeys(namespace.keys() - variables, (MORE,))
    namespace["submission"] = Submission(Harness(program, Interface(functions, {}, variables), limits))
    _notebooks.append(program)
    try:
        yield
    finally:
        _notebooks.pop()
        namespace.pop("submission", None)
        namespace.update(theirs)


class _Composite(Function):
    """A check's own function that calls the submission: a `fit` and then a `predict`, say."""

    def __init__(self, function: Callable, harness: Harness) -> None:
        super().__init__(getattr(function, "__name__", "function"), None, harness)
        self._plain = function
        self._entries: list[LoggedCall] = []  # Of its latest run.
        self._finding: Finding | None = None

    def __call__(self, /, **case: Any) -> Any:
        return self.value(case)

    def value(self, case: Case, seed: int = 0) -> Any:
        began = len(self.harness.log)
        try:
            with self.harness.seeded(seed):
                return self._plain(**copied(dict(case)))
        finally:
            self._entries = self.harness.log[began:]
            self.name = root_of(self._entries[0].name) if self._entries else self.name

    def attempt(self, case: Case, watch: Watch | None = None, judged: bool = False) -> Outcome:
        outcome = super().attempt(case, watch, judged)
        if watch and not self._entries:  # It never called the submission, so it is itself what is watched.
            return _trusted(self._plain).attempt(case, watch)
        return outcome

    @property
    def entries(self) -> list[LoggedCall]:
        return [entry for entry in self._entries if not entry.request.meddles]

    @property
    def last_asked(self) -> str:
        return self._entries[-1].name if self._entries else self.name

    def explain(self, failure: Failure, case: Case) -> Finding:
        return self._finding or super().explain(failure, case)

    def show(self, case: Case) -> str:
        with self.harness.aside():
            self.attempt(case)
        return "\n".join(show_calls(self._entries))

    def _experiment(self, case: Case) -> Outcome:
        try:
            value = self.value(case)
        except CheckFailed as failed:
            self._finding = failed.finding
            return Outcome(failure=self._entries[-1].outcome.failure or Failure("raised"))
        return Outcome(plain(as_data(value, case)))
