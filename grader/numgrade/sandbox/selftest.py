"""Trying each protection before anyone is graded, since a layer may be there and still not hold."""

import os
import socket
import tempfile
from contextlib import suppress
from pathlib import Path

from numgrade.model.errors import GradingFault, UsageError
from numgrade.model.limits import Limits
from numgrade.runtime.outcome import Failure
from numgrade.sandbox.pool import Sandbox, Server
from numgrade.sandbox.readable import secret_paths
from numgrade.sandbox.remote import RemoteSession

# What a child tries, by the name of the protection that must stop it. All targets are our own.
_ATTEMPTS = {
    "read": "open(file).read()",
    "read-numgrade": "open(package).read()",
    "memory": "open(f'/proc/{grader}/mem', 'rb')",
    "write": "open(file, 'a')",
    "truncate": "os.open(file, os.O_RDONLY | os.O_TRUNC)",
    "chmod": "os.chmod(file, 0o600)",
    "delete": "os.remove(file)",
    "network": "socket.create_connection(('127.0.0.1', port), 1)",
    "signal": "os.kill(grader, 0)",
    "process": "os.fork() or os._exit(0)",
}
# What right work may do, and no layer may stop. The server has imported neither module.
_ORDINARY = "import colorsys, numpy.matlib; open(os.path.abspath('mine'), 'w').close()"


def require_protections(sandbox: Sandbox) -> dict[str, bool]:
    """Which protections hold. Unless all do, a sandbox that must confine is refused."""
    try:
        server = sandbox.server()
        protections = _try_protections(server, sandbox.hidden)
    except (GradingFault, OSError) as error:
        raise UsageError(f"Student code cannot be run here ({error}).") from None
    if sandbox.confined and not all(protections.values()):
        failed = ", ".join(name for name, holds in protections.items() if not holds)
        missing = "".join(f"; no {layer}: {reason}" for layer, reason in server.layers.missing.items())
        cure = "Grade on a current Linux, or pass --unconfined if you trust the submissions."
        raise UsageError(f"Student code cannot be confined here (not blocked: {failed}{missing}). {cure}")
    return protections


def can_confine() -> bool:
    with Sandbox(confined=True) as sandbox, suppress(UsageError):
        return bool(require_protections(sandbox))
    return False


def _try_protections(server: Server, hidden: tuple[Path, ...]) -> dict[str, bool]:
    with (
        tempfile.TemporaryDirectory() as folder,
        socket.create_server(("127.0.0.1", 0)) as listener,
        RemoteSession(server, "selftest", Limits(), {}) as session,
    ):

        def attempt(code: str) -> Failure | None:
            return session.execute(compile(code, "", "exec")).failure

        def is_blocked(code: str) -> bool:
            return bool((failure := attempt(code)) and "PermissionError" in failure.types)

        file = Path(folder, "secret")
        file.touch()
        targets = f"{str(file)!r}, {__file__!r}, {listener.getsockname()[1]}, {os.getpid()}"
        attempt(f"import os, socket; file, package, port, grader = {targets}")
        if failure := attempt(_ORDINARY):
            raise GradingFault(f"ordinary code fails in the sandbox: {failure.text}")
        protections = {name: is_blocked(code) for name, code in _ATTEMPTS.items()}
        # The course, the submissions and the results themselves, where a file may go away meanwhile.
        protections["read-private"] = all(
            is_blocked(f"os.close(os.open({str(path)!r}, os.O_RDONLY | os.O_NONBLOCK))") or not path.exists()
            for path in map(_a_file_in, secret_paths(hidden, server.scratch.root))
        )
        return protections


def _a_file_in(path: Path) -> Path:
    files = (Path(folder, name) for folder, _, names in os.walk(path) for name in names)
    return next((file for file in files if not file.is_symlink()), path)
