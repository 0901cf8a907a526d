"""Starting fork servers, and asking them for children."""

import os
import socket
import subprocess
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any, Self

from numgrade.model.errors import GradingFault
from numgrade.model.limits import MIB, Limits
from numgrade.sandbox.confinement import Layers
from numgrade.sandbox.preloading import NO_EXTRAS, Extras
from numgrade.sandbox.scratch import Scratch
from numgrade.sandbox.wire import Channel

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
    """The grader's handle on a fork server. A failure of the machine raises GradingFault."""

    def __init__(self, hidden: tuple[Path, ...], extras: Extras, approve: Callable[[Layers], None]) -> None:
        self._approve, self._extras = approve, extras
        with _as_fault():
            self.scratch = Scratch.create()
            ours, theirs = socket.socketpair()
            with theirs:
                self._process = subprocess.Popen(
                    [sys.executable, "-P", "-m", "numgrade.sandbox.fork_server", str(theirs.fileno())],
                    pass_fds=[theirs.fileno()],
                    env=_environment(),
                    cwd="/",
                    stdin=subprocess.DEVNULL,
                    stdout=subprocess.DEVNULL,
                    start_new_session=True,  # Ctrl-C is the grader's to handle.
                )
            self._socket, self._control = ours, Connection(os.dup(ours.fileno()))
            self._control.send((self.scratch, hidden, extras))
        self._layers: Layers | None = None

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    @property
    def layers(self) -> Layers:
        """Waits until the server is ready."""
        if self._layers is None:
            with _as_fault():
                answer = self._answer()
            self._approve(answer)
            self._layers = answer
        return self._layers

    def load(self, extras: Extras) -> None:
        """Have the server import these libraries. Returns at once."""
        if lacking := extras - self._extras:
            self._extras |= lacking
            with _as_fault():
                self._control.send(lacking)

    def start_child(
        self, module_name: str, limits: Limits, uploads: Mapping[str, bytes], supplied: Path | None
    ) -> tuple[int, Channel]:
        """A new child's pid and channel. Its folder holds the `uploads`, by relative path, and the `supplied` files."""
        layers = self.layers
        with _as_fault():
            self.scratch.fill(uploads, supplied, layers.user, layers.guard_files)
            ours, theirs = Channel.pair()
            with closing(theirs):
                self._control.send((module_name, limits))
                socket.send_fds(self._socket, [b"."], [end.fileno() for end in theirs])
                return self._answer(), ours

    def end_child(self) -> int:
        """Kill it, empty its working folder, and give its exit status."""
        with _as_fault():
            full = self.scratch.disk_is_full()
            self._control.send(None)
            status = self._answer()
        if full:  # The student's code may have failed to write, and have said nothing.
            raise GradingFault(f"the temporary folder {self.scratch.root.parent} is full")
        return status

    def close(self) -> None:
        self._control.close()
        self._socket.close()
        if self._layers is None:  # It has had no child, and so has nothing to put back.
            self._process.kill()
        self._process.wait()
        self.scratch.remove()

    def _answer(self) -> Any:
        if isinstance(answer := self._control.recv(), str):
            raise GradingFault(answer)
        return answer


class Sandbox:
    """Runs one submission at a time, under every layer of confinement that this machine has.

    `confined` says whether the start-up test must find every protection in place. The `hidden` paths stay
    unreadable even among installed packages.
    """

    def __init__(self, confined: bool, hidden: tuple[Path, ...] = ()) -> None:
        self.confined = confined
        self.hidden = tuple(path.resolve() for path in hidden)
        self._servers: dict[bool, Server] = {}
        self._first: Layers | None = None

    def server(self, extras: Extras = NO_EXTRAS) -> Server:
        """A server that has these `extras`. Returns at once, while a new one imports its libraries."""
        large = bool(extras)
        if large in self._servers and not self._servers[large].alive:
            self._servers.pop(large).close()
        if large not in self._servers:
            self._servers[large] = Server(self.hidden, extras, self._approve)
        self._servers[large].load(extras)
        return self._servers[large]

    def _approve(self, layers: Layers) -> None:
        """The start-up test tries one server, so all must have the same layers."""
        self._first = self._first or layers
        for name in layers.missing.keys() ^ self._first.missing.keys():
            raise GradingFault(f"the sandbox's layer {name} comes and goes")

    def close(self) -> None:
        while self._servers:
            self._servers.popitem()[1].close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


@contextmanager
def _as_fault() -> Iterator[None]:
    try:
        yield
    except (EOFError, ConnectionError):
        raise GradingFault("the sandbox's server has ended") from None
    except OSError as error:
        raise GradingFault(f"the machine failed: {error}") from None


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
        # The most that glibc raises these to by itself. Each call then reuses the last one's pages.
        "MALLOC_MMAP_THRESHOLD_": str(32 * MIB),
        "MALLOC_TRIM_THRESHOLD_": str(64 * MIB),
        "OBJC_DISABLE_INITIALIZE_FORK_SAFETY": "YES",  # Or macOS may abort a child, for having been forked.
        "MPLBACKEND": "Agg",
        # Its list of fonts takes seconds to build.
        "MPLCONFIGDIR": str(Path.home() / ".cache" / "matplotlib"),
    }
