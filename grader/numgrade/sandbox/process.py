"""The grader's handle on one child. It sends a request, and enforces the limits until the reply is in."""

import os
import select
import signal
import sys
import time

import psutil

from numgrade.model.errors import GradingFault
from numgrade.model.limits import MIB, Limit, Limits
from numgrade.runtime.interpreter import CallbackHandler
from numgrade.runtime.outcome import Failure, Outcome
from numgrade.sandbox.pool import Server
from numgrade.sandbox.wire import (
    HEADER,
    BadReply,
    CallbackRequest,
    Channel,
    decode_reply,
    encode_request,
    framed,
)

_LOOK_EVERY = 0.025  # Seconds, while one request is under way. Most are done before the first look.
_LOOK_BETWEEN = 0.25  # Seconds, however short the requests are.
_PIPE_BYTES = 65536


class ChildLost(Exception):
    """The child has ended, or had to be ended."""

    def __init__(self, failure: Failure) -> None:
        self.failure = failure


class Child:
    def __init__(self, server: Server, limits: Limits, pid: int, channel: Channel) -> None:
        self._server, self._limits, self._pid, self._channel = server, limits, pid, channel
        os.set_blocking(self._channel.outgoing.fileno(), False)
        self._readable, self._writable = select.poll(), select.poll()
        self._readable.register(self._channel.incoming, select.POLLIN)
        self._writable.register(self._channel.outgoing, select.POLLOUT)
        self._buffer = bytearray()
        self._looked = time.monotonic()
        self._ended = False
        self._cpu = 0.0  # At the latest look.
        self.last_seconds = 0.0  # Charged for the latest request.
        try:
            self.ask(None, limits.wall_seconds, lambda *_: ("", None))
        except ChildLost as lost:
            raise GradingFault(
                f"the sandbox did not start ({lost.failure.text or lost.failure.limit})"
            ) from None

    def end(self) -> int:
        if self._ended:
            return 0
        self._ended = True
        try:
            return self._server.end_child()
        finally:
            self._channel.close()

    def ask(self, request: tuple | None, seconds: float, answer: CallbackHandler) -> Outcome:
        """Send `request`, `answer` any callbacks, and return the reply. Raises ChildLost if none comes."""
        self._allowed, self._started = seconds, time.monotonic()
        self._next_look = min(self._started + _LOOK_EVERY, self._looked + _LOOK_BETWEEN)
        self._first_look: float | None = None
        self._asleep = self.last_seconds = 0.0
        try:
            if request:
                self._send(request)
            while isinstance(reply := decode_reply(self._receive()), CallbackRequest):
                self._send(answer(reply.number, reply.arguments))
            return reply
        except BadReply:
            self.end()
            raise ChildLost(Failure("crashed", "it wrote to the grader's connection")) from None
        except EOFError:
            raise ChildLost(Failure("crashed", _describe_exit(self.end()))) from None

    def _send(self, message: object) -> None:
        unsent = memoryview(framed(encode_request(message)))
        try:
            while unsent := unsent[self._channel.outgoing.write(unsent) or 0 :]:
                self._await(self._writable)
        except BrokenPipeError:
            self._await_exit()

    def _receive(self) -> bytes:
        self._fill(HEADER.size)
        (size,) = HEADER.unpack_from(self._buffer)
        if size > self._limits.reply_mib * MIB:
            raise BadReply
        self._fill(end := HEADER.size + size)
        payload = bytes(self._buffer[HEADER.size : end])
        del self._buffer[:end]
        return payload

    def _fill(self, size: int) -> None:
        while len(self._buffer) < size:
            self._await(self._readable)
            if not (chunk := self._channel.incoming.read(_PIPE_BYTES)):
                self._await_exit()
            self._buffer += chunk

    def _await(self, ready: "select.poll") -> None:
        while True:
            if time.monotonic() >= self._next_look:
                self._enforce_limits()
            if ready.poll(1000 * _LOOK_EVERY):
                return

    def _await_exit(self) -> None:
        """Wait until the child has exited, which is a moment after its connection closes, and raise EOFError."""
        while psutil.Process(self._pid).status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.001)
            if time.monotonic() >= self._next_look:
                self._enforce_limits()
        raise EOFError

    def _enforce_limits(self) -> None:
        """Time spent waiting for a free core is not charged, so load changes no grade."""
        self._looked = time.monotonic()
        self._next_look = self._looked + _LOOK_EVERY
        process, limits = psutil.Process(self._pid), self._limits
        # macOS reports every process as running, so an idle one may be asleep or waiting for a core.
        is_mac = sys.platform == "darwin"
        with process.oneshot():
            if process.status() == psutil.STATUS_ZOMBIE:
                return
            # The grader's own CPU time counts, since a loop may spend most of its time in callbacks.
            cpu = sum(process.cpu_times()[:2]) + time.thread_time()
            is_idle, self._cpu = cpu - self._cpu < _LOOK_EVERY / 4, cpu
            self._first_look = self._first_look or cpu
            # A child that has written to us is asleep only because we have not answered yet.
            if (
                is_idle
                and not self._readable.poll(0)
                and (is_mac or process.status() == psutil.STATUS_SLEEPING)
            ):
                self._asleep += _LOOK_EVERY
            self.last_seconds = max(cpu - self._first_look, self._asleep)
            memory = process.memory_info()
            exceeded: dict[Limit, bool] = {
                "idle": is_mac and self._asleep > self._allowed,
                "cpu_seconds": self.last_seconds > self._allowed,
                "threads": process.num_threads() > limits.threads,
                # Only where the kernel does not enforce it; the allowance is for the libraries.
                "memory_mib": memory.rss > (limits.memory_mib + 512) * MIB,
                "scratch_mib": self._server.scratch.exceeds(self._pid, limits.scratch_mib * MIB),
            }
        for name in filter(exceeded.get, exceeded):
            self.end()
            raise ChildLost(Failure("limit", limit=name))
        if time.monotonic() - self._started > max(limits.wall_seconds, 2 * self._allowed):
            raise GradingFault("the machine was too busy to run this work in time")


def _describe_exit(status: int) -> str:
    if status == -signal.SIGKILL:
        # Confined code cannot send signals, so this came from the system or from a person.
        raise GradingFault("the system killed the process, perhaps for lack of memory")
    return f"exit status {status}" if status >= 0 else signal.strsignal(-status) or f"signal {-status}"
