"""Starting fork servers, and asking them for children."""

import os
import socket
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from multiprocessing.connection import Connection
from multiprocessing.reduction import send_handle
from pathlib import Path
from typing import Self

from numgrade.model.errors import GradingFault
from numgrade.model.limits import Limits
from numgrade.sandbox import scratch

# All that a server, and so a student, learns of the instructor's environment.
_INHERITED = ("LD_LIBRARY_PATH", "OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")
_ONE_THREAD = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
    "LOKY_MAX_CPU_COUNT",
)


class Server:
    def __init__(self, confined: bool, hidden: tuple[Path, ...], full: bool) -> None:
        self.scratch = Path(tempfile.mkdtemp(prefix="numgrade-")).resolve()
        ours, theirs = socket.socketpair()
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", "numgrade.sandbox.server", str(theirs.fileno())],
                pass_fds=[theirs.fileno()],
                env=_environment(),
                cwd="/",
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                start_new_session=True,  # Ctrl-C is the grader's to handle.
            )
        self._control = Connection(ours.detach())
        self._control.send((self.scratch, confined, hidden, full))
        self._ready = False

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def start_child(
        self, module_name: str, limits: Limits, modules: Mapping[str, str]
    ) -> tuple[int, socket.socket]:
        if not self._ready and (problem := self._control.recv()):
            raise GradingFault(problem)
        self._ready = True
        scratch.fill(self.scratch, modules)
        ours, theirs = socket.socketpair()
        with theirs:
            self._control.send((module_name, limits))
            send_handle(self._control, theirs.fileno(), self._process.pid)
            return self._control.recv(), ours

    def end_child(self) -> int:
        """Kill it, empty its scratch folder, and give its exit status."""
        self._control.send(None)
        return self._control.recv()

    def close(self) -> None:
        self._control.close()
        if not self._ready:
            self._process.kill()
        self._process.wait()
        scratch.remove(self.scratch)


class Sandbox:
    """Runs one submission at a time. The `hidden` paths stay unreadable even among installed packages."""

    def __init__(self, confined: bool, hidden: tuple[Path, ...] = ()) -> None:
        self.confined = confined
        self._hidden = tuple(path.resolve() for path in hidden)
        self._servers: dict[bool, Server] = {}

    def server(self, full: bool = False) -> Server:
        """Returns at once: a new server imports its libraries while the caller does something else."""
        if full in self._servers and not self._servers[full].alive:
            self._servers.pop(full).close()
        if full not in self._servers:
            self._servers[full] = Server(self.confined, self._hidden, full)
        return self._servers[full]

    def close(self) -> None:
        while self._servers:
            self._servers.popitem()[1].close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _environment() -> dict[str, str]:
    return {
        **{name: os.environ[name] for name in _INHERITED if name in os.environ},
        **dict.fromkeys(_ONE_THREAD, "1"),
        "PATH": os.defpath,
        "PYTHONPATH": os.pathsep.join(path for path in sys.path if Path(path).is_absolute()),
        "PYTHONHASHSEED": "0",
        "PYTHONUTF8": "1",
        "JOBLIB_MULTIPROCESSING": "0",
        "MALLOC_ARENA_MAX": "1",  # Each arena would reserve 64 MiB of the memory limit.
        "MPLBACKEND": "Agg",
        "MPLCONFIGDIR": str(
            Path.home() / ".cache" / "matplotlib"
        ),  # Its list of fonts takes seconds to build.
    }
