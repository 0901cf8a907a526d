"""The child's whole life: take on the limits, then run what the grader asks until it hangs up."""

import builtins
import io
import marshal
import pickle
import random
import resource
import socket
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from numgrade.model.limits import MIB, Limits
from numgrade.runtime.outcome import Failure, LimitReached, Outcome
from numgrade.runtime.plain import to_plain
from numgrade.runtime.session import Session
from numgrade.sandbox.own_modules import import_from
from numgrade.sandbox.wire import GATE, HEADER, Callback, encode_reply, framed, with_proxies

_OPEN_FILES = 64


class _Discard(io.RawIOBase):
    """Counts what is printed, and keeps none of it."""

    def __init__(self, room: int) -> None:
        self._room = room

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return 1

    def write(self, data: Any) -> int:
        self._room -= len(data)
        if self._room < 0:
            raise LimitReached("output_mib")
        return len(data)


def set_limits(limits: Limits, mapped_bytes: int) -> None:
    """The kernel's share of the limits; the grader watches the rest. The libraries' own memory is free."""
    for name, value in [
        (resource.RLIMIT_AS, mapped_bytes + limits.memory_mib * MIB),
        (resource.RLIMIT_FSIZE, limits.scratch_mib * MIB + 1),
        (resource.RLIMIT_CPU, int(limits.total_cpu_seconds) + 30),
        (resource.RLIMIT_NOFILE, _OPEN_FILES),
        (resource.RLIMIT_CORE, 0),
    ]:
        # Refused where a lower limit holds already, and for memory on macOS, where it is watched instead.
        with suppress(ValueError, OSError):
            resource.setrlimit(name, (value, value))


def serve(channel: socket.socket, module_name: str, limits: Limits) -> None:
    incoming = channel.makefile("rb")

    def exchange(reply: Outcome | Callback) -> Any:
        payload = encode_reply(reply)
        if len(payload) > limits.reply_mib * MIB:
            payload = encode_reply(Outcome(failure=Failure("limit", "reply_mib")))
        channel.sendall(framed(payload))
        (size,) = HEADER.unpack(incoming.read(HEADER.size))
        return pickle.loads(incoming.read(size))

    def proxy(handle: int) -> Callable:
        def call_grader(*args: Any, **kwargs: Any) -> Any:
            with turn:
                error, value = exchange(Callback(handle, to_plain(args), to_plain(kwargs)))
            if error:
                raise getattr(builtins, error, ValueError)(value)
            return with_proxies(value, proxy)

        return call_grader

    turn = threading.Lock()  # The student's threads share one channel.
    session = Session(_namespace(module_name))
    import_from(Path.cwd(), proxy(GATE))
    random.seed(0)
    np.random.seed(0)
    outcome = Outcome()  # The first reply says that the child is ready.
    while True:
        name, argument, watch = exchange(outcome)
        # Anew each time, since the student's code may close or replace them.
        sys.stdout = sys.stderr = io.TextIOWrapper(
            io.BufferedWriter(_Discard(limits.output_mib * MIB)), "utf-8", "replace"
        )
        sys.stdin = io.TextIOWrapper(io.BytesIO())
        if name is None:
            outcome = session.execute(marshal.loads(argument))
        else:
            outcome = session.call(name, with_proxies(argument, proxy), watch)


def _namespace(module_name: str) -> dict[str, Any]:
    module = ModuleType(module_name)
    module.__file__ = str(Path.cwd() / f"{module_name}.py")
    module.__package__, module.__path__ = module_name, [str(Path.cwd())]  # For `from .mine import`.
    sys.modules[module_name] = module
    sys.argv = [module.__file__]
    builtins.display = print  # type: ignore[attr-defined]  # Notebooks have it without an import.
    return vars(module)
