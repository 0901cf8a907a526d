"""A session in the student's own process, with a time limit. It uses no signal, so it works on Windows too."""

import ctypes
import math
import threading
import time
import warnings
from typing import Any, Self

from numgrade.model.limits import MIB, Limits
from numgrade.runtime.interpreter import Reset
from numgrade.runtime.outcome import Failure, LimitReached, Outcome
from numgrade.runtime.session import Session, Verb
from numgrade.runtime.timeouts import Timeouts

SLOWER = 3  # This is wall time on any laptop, and must not fail what the grader would pass.
_LOOK_EVERY = 0.05  # Seconds.


class LocalSession(Session):
    """While it is open, a thread of its own interrupts a request that takes too long."""

    def __init__(self, namespace: dict[str, Any], limits: Limits) -> None:
        super().__init__(namespace, limits.output_mib * MIB)
        self._timeouts = Timeouts(limits)
        self._deadline = math.inf
        self._turn, self._closed = threading.Lock(), threading.Event()

    def __enter__(self) -> Self:
        threading.Thread(target=self._keep_time, args=[threading.get_ident()], daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._closed.set()
        self._interpreter.reset(Reset.ALL)  # A notebook goes on with its own state, not with ours.

    def _ask(self, verb: Verb, argument: Any, resets: list, seconds: float | None = None) -> Outcome:
        began = time.monotonic()
        try:
            try:
                self._deadline = began + SLOWER * (seconds or self._timeouts.allowance(argument))
                with warnings.catch_warnings(action="ignore"):
                    outcome = super()._ask(verb, argument, resets)
            finally:
                with self._turn:
                    self._deadline = math.inf
        except LimitReached:  # It came just as the request ended.
            outcome = Outcome(failure=Failure("limit", limit="cpu_seconds"))
        taken = (time.monotonic() - began) / SLOWER
        return outcome if seconds else self._timeouts.record(argument, outcome, taken)

    def _keep_time(self, thread: int) -> None:
        while not self._closed.wait(_LOOK_EVERY):
            with self._turn:
                if time.monotonic() > self._deadline:
                    self._deadline += 1  # And again then, should the code swallow this one.
                    ctypes.pythonapi.PyThreadState_SetAsyncExc(
                        ctypes.c_ulong(thread), ctypes.py_object(LimitReached)
                    )
