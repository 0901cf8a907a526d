"""Ending an endless loop without a child process or a signal, so that it works on Windows and in a notebook."""

import ctypes
import io
import sys
import threading
import warnings
from collections.abc import Callable
from contextlib import redirect_stdout
from types import CodeType
from typing import Any

from numgrade.runtime.outcome import Failure, LimitReached, Outcome, Watch
from numgrade.runtime.session import Session

SLOWER = 3  # This is wall time on any laptop, and must not fail what the grader would pass.


class _OutOfTime(LimitReached):
    def __str__(self) -> str:
        return "cpu_seconds"


class PatientSession(Session):
    """Also keeps the student's printing out of the report, and answers `input()` with the end of the file."""

    def __init__(self, namespace: dict[str, Any], seconds: float) -> None:
        super().__init__(namespace)
        self._seconds = SLOWER * seconds
        self._given_up: dict[str, Outcome] = {}

    def execute(self, code: CodeType) -> Outcome:
        return self._within_limit(lambda: Session.execute(self, code))

    def call(self, name: str, args: tuple, watch: Watch | None = None) -> Outcome:
        outcome = self._given_up.get(name) or self._within_limit(
            lambda: Session.call(self, name, args, watch)
        )
        if outcome.failure and outcome.failure.kind == "limit" and not watch:
            self._given_up[name] = outcome
        return outcome

    def _within_limit(self, run: Callable[[], Outcome]) -> Outcome:
        thread = ctypes.c_ulong(threading.get_ident())
        interrupt = ctypes.pythonapi.PyThreadState_SetAsyncExc
        timer = threading.Timer(self._seconds, interrupt, [thread, ctypes.py_object(_OutOfTime)])
        stdin, sys.stdin = sys.stdin, io.StringIO()
        try:
            timer.start()
            with redirect_stdout(io.StringIO()), warnings.catch_warnings():
                warnings.simplefilter("ignore")
                return run()
        except _OutOfTime:
            return Outcome(failure=Failure("limit", "cpu_seconds"))
        finally:
            timer.cancel()
            sys.stdin = stdin
