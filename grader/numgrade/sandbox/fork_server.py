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
from contextlib import ExitStack, closing, suppress
from multiprocessing.connection import Connection
from pathlib import Path

import psutil

from numgrade.sandbox import child, compatibility
from numgrade.sandbox.confinement import Confinement
from numgrade.sandbox.preloading import Extras, load_extras, preload
from numgrade.sandbox.scratch import Scratch
from numgrade.sandbox.wire import Channel


def main() -> None:
    gc.disable()  # Importing makes little garbage.
    control = Connection(int(sys.argv[1]))
    with suppress(EOFError, ConnectionError), ExitStack() as leaving:
        scratch, hidden, extras = control.recv()
        leaving.callback(scratch.remove)
        try:
            confinement = leaving.enter_context(closing(Confinement(scratch, hidden)))
            preload()
            compatibility.provide()
            _serve(control, scratch, confinement, extras)
        except EOFError:
            pass
        except Exception as error:
            control.send(f"{type(error).__name__}: {error}")
    os._exit(0)  # Unloading the libraries one by one would only keep the grader waiting.


def _serve(control: Connection, scratch: Scratch, confinement: Confinement, extras: Extras) -> None:
    work, environment = str(scratch.work), dict(os.environ)
    mapped = _get_ready(extras, environment, work)
    sys.dont_write_bytecode = True
    with suppress(OSError):  # If memory runs out, the system should end a child and spare the grader.
        Path("/proc/self/oom_score_adj").write_text("1000", encoding="ascii")
    carrier = socket.socket(fileno=os.dup(control.fileno()))  # Only as a socket can it be sent pipes.
    control.send(confinement.layers)
    while True:
        if isinstance(order := control.recv(), frozenset):
            mapped = _get_ready(order, environment, work)
            continue
        module_name, limits = order
        channel = Channel.of(*socket.recv_fds(carrier, 1, 2)[1])
        if (pid := os.fork()) == 0:
            try:
                control.close()
                carrier.close()
                os.setsid()
                os.chdir(work)
                os.dup2(1, 2)  # The server's own errors go to the grader's terminal; the child's go nowhere.
                child.set_limits(limits, mapped)
                confinement.apply()
                child.serve(channel, work, module_name, limits)
            finally:
                os._exit(1)
        channel.close()
        with confinement.guarding():  # In time: the child runs nothing until the grader knows of it.
            status = _await_end(control, pid)
        scratch.empty()
        control.send(status)


def _get_ready(extras: Extras, environment: dict[str, str], work: str) -> int:
    """Import `extras` under the server's own `environment`, then set the children's. Returns the bytes mapped."""
    gc.disable()
    os.environ.clear()
    os.environ.update(environment)
    tempfile.tempdir = None
    load_extras(extras)
    os.environ.update(HOME=work, TMPDIR=work, MPLCONFIGDIR=work, PYTHONPATH="")
    tempfile.tempdir = work
    gc.freeze()  # Or the collector would copy every page into every child.
    gc.enable()
    return psutil.Process().memory_info().vms


def _await_end(control: Connection, pid: int) -> int:
    try:
        control.send(pid)
        control.recv()
    finally:
        for kill in (os.kill, os.killpg):
            with suppress(OSError):
                kill(pid, signal.SIGKILL)
        status = os.waitpid(pid, 0)[1]
    return os.waitstatus_to_exitcode(status)


if __name__ == "__main__":
    main()
