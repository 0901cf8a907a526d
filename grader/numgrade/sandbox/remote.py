"""A session behind the process boundary, which outlives the crashes and endless loops of its children."""

import dis
import marshal
from collections.abc import Mapping
from types import CodeType
from typing import Self

from numgrade.model.errors import GradingFault
from numgrade.model.limits import Limits
from numgrade.runtime.outcome import Failure, Outcome, Watch
from numgrade.sandbox.pool import Server
from numgrade.sandbox.process import Child, Lost

_AFTER_A_LIMIT = 0.1  # What has run into a limit once is given this share of the time from then on.
_SLOW_START = 3  # Times the limit: once statements have taken this long in all, they get that share too.
_MOST_FATAL = 10  # Statements in the student's own modules that are passed over after ending a child.
_FOR_IMPORTS = 3  # Times the limit: a library that the server has not loaded takes seconds.
_FOR_TRACING = 4  # Times the limit: watching slows the student's code, which is not their fault.


class RemoteSession:
    def __init__(self, server: Server, module_name: str, limits: Limits, modules: Mapping[str, str]) -> None:
        self._start = lambda: Child(server, module_name, limits, modules)
        self._limits = limits
        self._child: Child | None = None
        self._survived: list[bytes] = []  # The statements that a new child must run again.
        self._importing: list[str] = []  # The statements of the student's own modules that are running.
        self._fatal: set[str] = set()
        self._calling = self._loading = 0.0  # Seconds so far.
        self._first_limit: dict[str | None, Failure] = {}  # By function; None stands for the statements.
        self._slowest: dict[str | None, float] = {}

    def execute(self, code: CodeType) -> Outcome:
        imports = dis.opmap["IMPORT_NAME"] in code.co_code[::2]
        statement = marshal.dumps(code)
        seconds = _FOR_IMPORTS * self._limits.cpu_seconds if imports else self._patience(None)
        outcome = self._ask(None, statement, None, seconds)
        if self._child:
            self._survived.append(statement)
        return outcome

    def call(self, name: str, args: tuple, watch: Watch | None = None) -> Outcome:
        tracing = _FOR_TRACING if watch and name in self._slowest and name not in self._first_limit else 1
        return self._ask(name, args, watch, tracing * self._patience(name))

    def _patience(self, name: str | None) -> float:
        seconds = self._limits.cpu_seconds
        slow_start = name is None and self._loading > _SLOW_START * seconds
        if name not in self._first_limit and not slow_start:
            return seconds
        return min(seconds, max(_AFTER_A_LIMIT * seconds, 3 * self._slowest.get(name, 0)))

    def _ask(self, name: str | None, argument: object, watch: Watch | None, seconds: float) -> Outcome:
        if self._calling > self._limits.total_cpu_seconds:
            return Outcome(failure=Failure("limit", "total_cpu_seconds"))
        child = self._running_child()
        self._importing.clear()
        try:
            outcome = child.ask(name, argument, watch, seconds, self._gate)
        except Lost as lost:
            outcome = Outcome(failure=lost.failure)
        self._charge(name, child.last_seconds)
        failure = outcome.failure
        if not failure or failure.kind not in ("limit", "crashed"):
            if name:
                self._slowest[name] = max(self._slowest.get(name, 0), child.last_seconds)
            return outcome
        self.close()
        if self._importing and len(self._fatal) < _MOST_FATAL:
            self._fatal.add(self._importing[-1])
            return self._ask(name, argument, watch, seconds)
        # Watching slows right code and spoiling can make it loop, which must not count against it.
        if failure.kind == "limit" and not watch:
            first = self._first_limit.setdefault(name, failure)
            if name and failure.text == "cpu_seconds":
                return Outcome(failure=first)  # It was cut short on its way to the same limit.
        return outcome

    def _gate(self, statement: str | None) -> bool:
        if statement is None:
            self._importing.pop()
        elif statement not in self._fatal:
            self._importing.append(statement)
        return statement not in self._fatal

    def _charge(self, name: str | None, seconds: float) -> None:
        """Top-level statements must cost no points, so their time is kept apart from the functions'."""
        if name:
            self._calling += seconds
            return
        self._loading += seconds
        if self._loading > self._limits.total_cpu_seconds:
            raise GradingFault("the statements outside its functions take too long to run")

    def _running_child(self) -> Child:
        while not self._child:
            child = self._child = self._start()
            for statement in self._survived:
                try:
                    child.ask(None, statement, None, _FOR_IMPORTS * self._limits.cpu_seconds, self._gate)
                    self._charge(None, child.last_seconds)
                except Lost:  # It fails only now and then.
                    self._survived.remove(statement)
                    self.close()
                    break
        return self._child

    def close(self) -> None:
        child, self._child = self._child, None
        if child:
            child.end()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
