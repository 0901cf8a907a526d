"""A session whose code runs in a confined child. If the child crashes or is ended, a new one catches up."""

import errno
import marshal
import os
import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from types import CodeType
from typing import Any, Self

from numgrade.model.errors import GradingFault
from numgrade.model.limits import Limits
from numgrade.runtime.interpreter import Request, Task
from numgrade.runtime.outcome import Failure, Outcome
from numgrade.runtime.session import Session, Verb
from numgrade.runtime.timeouts import Timeouts
from numgrade.sandbox.doubts import cause_of
from numgrade.sandbox.pool import Server
from numgrade.sandbox.process import Child, ChildLost
from numgrade.sandbox.wire import STATEMENT_BEGINS, STATEMENT_ENDS

_MOST_FATAL = 10  # Statements in the student's own modules that are passed over after ending a child.
# The student's own limits give other errors than these.
_MACHINE_FAULT = re.compile(rf"\[Errno ({errno.ENOSPC}|{errno.EDQUOT}|{errno.ENFILE}|{errno.EIO})\]")


class RemoteSession(Session):
    def __init__(
        self,
        server: Server,
        module_name: str,
        limits: Limits,
        uploads: Mapping[str, bytes],
        supplied: Path | None = None,
    ) -> None:
        super().__init__({})
        self._start = lambda: Child(
            server, limits, *server.start_child(module_name, limits, uploads, supplied)
        )
        self._limits, self._timeouts = limits, Timeouts(limits)
        self._child: Child | None = None
        self._survived: list[tuple[bytes | Task, float]] = []  # The steps that a new child must run again.
        self._importing: list[str] = []  # The statements of the student's own modules that are running.
        self._fatal: set[str] = set()
        self._calling = self._loading = 0.0  # Seconds so far.

    def restart(self) -> None:
        self.close()
        self._survived.clear()
        self._loading = 0.0

    def _ask(self, verb: Verb, argument: Any, resets: list, seconds: float | None = None) -> Outcome:
        if self._calling > self._limits.total_cpu_seconds:
            return Outcome(failure=Failure("limit", limit="total_cpu_seconds"))
        allowed = seconds or self._timeouts.allowance(argument)
        sent = marshal.dumps(argument) if isinstance(argument, CodeType) else argument
        child = self._running_child()
        self._importing.clear()
        try:
            outcome = child.ask((verb, sent, resets), allowed, self._answer)
        except ChildLost as lost:
            outcome = Outcome(failure=lost.failure)
        self._charge(sent, child.last_seconds)
        failure = outcome.failure
        if failure and failure.was_stopped and failure.limit != "endless":
            self.close()
            if self._importing and len(self._fatal) < _MOST_FATAL:
                self._fatal.add(self._importing[-1])
                return self._ask(verb, argument, resets, seconds)
        elif failure and "OSError" in failure.types and (fault := _MACHINE_FAULT.match(failure.text)):
            raise GradingFault(f"the machine failed: {fault[0]} {os.strerror(int(fault[1]))}")
        elif verb == "execute":
            self._survived.append((sent, max(allowed, self._limits.cpu_seconds)))
        if failure:
            outcome = outcome._replace(failure=replace(failure, cause=cause_of(failure, self.undefined)))
        return outcome if seconds else self._timeouts.record(argument, outcome, child.last_seconds)

    def _answer(self, number: int, arguments: Any) -> tuple[str, Any]:
        if number == STATEMENT_BEGINS:
            may_run = arguments not in self._fatal
            self._importing += [arguments] if may_run else []
            return "", may_run
        if number != STATEMENT_ENDS:
            return super()._answer(number, arguments)
        del self._importing[-1:]
        if arguments:
            names, text, types, cause = arguments
            if cause := cause_of(Failure("raised", text, types, cause=str(cause)), self.undefined):
                self.undefined |= dict.fromkeys(names, cause)
        return "", True

    def _charge(self, sent: object, seconds: float) -> None:
        """Add `seconds` to the calls' total or to the statements', since slow statements must cost no points.

        A task has a limit of its own, and a call that a watch alters is our doing, so neither counts.
        """
        if isinstance(sent, Request) and not sent.meddles:
            self._calling += seconds
        elif isinstance(sent, bytes):
            self._loading += seconds
            if self._loading > self._limits.total_cpu_seconds:
                raise GradingFault("the statements outside its functions take too long to run")

    def _running_child(self) -> Child:
        while not self._child:
            child = self._child = self._start()
            for statement, seconds in self._survived:
                try:
                    child.ask(("execute", statement, []), 3 * seconds, self._answer)
                    self._charge(statement, child.last_seconds)
                except ChildLost:  # It fails only now and then.
                    self._survived.remove((statement, seconds))
                    self.close()
                    break
        return self._child

    def close(self) -> None:
        child, self._child = self._child, None
        self._handles.clear()
        if child:
            child.end()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
