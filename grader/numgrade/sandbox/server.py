"""The fork server: a fresh Python that has imported the numerical libraries and nothing secret.

A child forked from the grader itself could read the grader's arrays and open files, however confined.
The server has one child at a time, and ends with its child when the grader's end of the socket closes.
"""

import gc
import os
import signal
import socket
import sys
import tempfile
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection
from multiprocessing.reduction import recv_handle
from pathlib import Path

import psutil

from numgrade.model.limits import Limits
from numgrade.sandbox import child
from numgrade.sandbox.libraries import preload
from numgrade.sandbox.scratch import empty, remove


def main() -> None:
    control = Connection(int(sys.argv[1]))
    scratch, confined, hidden, full = control.recv()
    try:
        with suppress(EOFError, ConnectionError):
            _serve(control, scratch, confined, hidden, full)
    finally:
        remove(scratch)
    os._exit(0)  # Unloading the libraries one by one would only keep the grader waiting.


def _serve(control: Connection, scratch: Path, confined: bool, hidden: tuple[Path, ...], full: bool) -> None:
    try:
        confine = _confinement(scratch, hidden) if confined else lambda: None
        preload(full)
    except Exception as error:
        control.send(f"{type(error).__name__}: {error}")
        return
    os.environ.update(HOME=str(scratch), TMPDIR=str(scratch), MPLCONFIGDIR=str(scratch), PYTHONPATH="")
    tempfile.tempdir = str(scratch)
    sys.dont_write_bytecode = True
    gc.freeze()  # Or the collector would copy every page into every child.
    mapped = psutil.Process().memory_info().vms
    control.send(None)
    while True:
        module_name, limits = control.recv()
        channel = socket.socket(fileno=recv_handle(control))
        if (pid := os.fork()) == 0:
            try:
                control.close()
                _become_child(channel, scratch, module_name, limits, mapped, confine)
            finally:
                os._exit(1)
        channel.close()
        try:
            control.send(pid)
            control.recv()
        finally:
            for kill in (os.kill, os.killpg):
                with suppress(OSError):
                    kill(pid, signal.SIGKILL)
            status = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
        empty(scratch)
        control.send(status)


def _confinement(scratch: Path, hidden: tuple[Path, ...]) -> Callable[[], None]:
    if sys.platform != "linux":
        raise OSError("confinement needs Linux")
    from numgrade.sandbox.confinement import Confinement

    return Confinement(scratch, hidden).apply


def _become_child(
    channel: socket.socket,
    scratch: Path,
    module_name: str,
    limits: Limits,
    mapped: int,
    confine: Callable[[], None],
) -> None:
    os.setsid()
    os.chdir(scratch)
    os.dup2(1, 2)  # The server's own errors go to the grader's terminal; the child's go nowhere.
    child.set_limits(limits, mapped)
    confine()
    child.serve(channel, module_name, limits)


if __name__ == "__main__":
    main()
