"""The child process: it takes on the limits, then carries out the grader's requests."""

import io
import marshal
import os
import pickle
import resource
import sys
import threading
from contextlib import nullcontext, suppress
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

from numgrade.model.limits import MIB, Limits
from numgrade.runtime.interpreter import CallbackHandler, Interpreter, Reset, Task
from numgrade.runtime.outcome import Failure, Outcome
from numgrade.runtime.redirects import by_name, redirecting
from numgrade.runtime.session import carry_out
from numgrade.runtime.state import reseed
from numgrade.sandbox.own_modules import import_from
from numgrade.sandbox.wire import HEADER, CallbackRequest, Channel, encode_reply, framed

_OPEN_FILES = 64


class _ChildInterpreter(Interpreter):
    """A reset also deletes the files that calls have written, since a program could remember things in them."""

    def __init__(
        self, namespace: dict[str, Any], call_back: CallbackHandler, output_bytes: float, home: str
    ) -> None:
        super().__init__(namespace, call_back, output_bytes)
        self._home = home
        self._loaded_files: set[str] | None = None

    def execute(self, step: CodeType | Task) -> Outcome:
        self._loaded_files = None
        return super().execute(step)

    def reset(self, how: Reset) -> None:
        super().reset(how)
        if how is Reset.OBJECTS:
            return
        files = _files_in(self._home)
        if self._loaded_files is None:
            self._loaded_files = files
        for file in files - self._loaded_files:
            Path(file).unlink(missing_ok=True)


def set_limits(limits: Limits, mapped_bytes: int) -> None:
    """Set the limits that the kernel enforces. The `mapped_bytes` of the libraries do not count as memory used."""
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


def serve(channel: Channel, home: str, module_name: str, limits: Limits) -> None:
    """Answer requests until killed. `home` is a string, since pathlib would touch, and so copy, many pages."""
    incoming, outgoing = io.BufferedReader(channel.incoming), io.BufferedWriter(channel.outgoing)

    def exchange(reply: Outcome | CallbackRequest) -> Any:
        payload = encode_reply(reply)
        if len(payload) > limits.reply_mib * MIB:
            payload = encode_reply(Outcome(failure=Failure("limit", limit="reply_mib")))
        outgoing.write(framed(payload))
        outgoing.flush()
        (size,) = HEADER.unpack(incoming.read(HEADER.size))
        return pickle.loads(incoming.read(size))

    def call_back(number: int, arguments: Any) -> tuple[str, Any]:
        with turn:
            return exchange(CallbackRequest(number, arguments))

    turn = threading.Lock()  # The student's threads share one channel.
    interpreter = _ChildInterpreter(_namespace(home, module_name), call_back, limits.output_mib * MIB, home)
    import_from(home, call_back)
    reseed(0)
    outcome = Outcome()  # The first reply says that the child is ready.
    data = [file for file in _files_in(home) if not file.endswith(".py")]
    with redirecting(by_name(data)) if data else nullcontext():
        while True:
            verb, argument, resets = exchange(outcome)
            argument = marshal.loads(argument) if isinstance(argument, bytes) else argument
            outcome = carry_out(interpreter, verb, argument, resets)


def _files_in(home: str) -> set[str]:
    return {f"{folder}/{name}" for folder, _, names in os.walk(home) for name in names}


def _namespace(home: str, module_name: str) -> dict[str, Any]:
    module = ModuleType(module_name)
    module.__file__ = f"{home}/{module_name}.py"
    module.__package__, module.__path__ = module_name, [home]  # For `from .mine import`.
    sys.modules[module_name] = module
    sys.argv = [module.__file__]
    return vars(module)
