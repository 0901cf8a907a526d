"""Trying each protection before anyone is graded, since a kernel may lack one without a word."""

import os
import socket
import tempfile
from contextlib import suppress
from pathlib import Path

from numgrade.model.errors import GradingFault, UsageError
from numgrade.model.limits import Limits
from numgrade.sandbox.pool import Sandbox
from numgrade.sandbox.remote import RemoteSession

# What a child tries, by the name of the protection that must stop it. All targets are our own.
_ATTEMPTS = {
    "read": "open(file).read()",
    "read-numgrade": "open(package).read()",
    "write": "open(file, 'a')",
    "truncate": "os.open(file, os.O_RDONLY | os.O_TRUNC)",
    "chmod": "os.chmod(file, 0o600)",
    "delete": "os.remove(file)",
    "network": "socket.create_connection(('127.0.0.1', port), 1)",
    "signal": "os.kill(grader, 0)",
    "process": "os.fork() or os._exit(0)",
}


def require_protections(sandbox: Sandbox) -> dict[str, bool]:
    """Which protections hold. A sandbox that should confine and cannot is refused."""
    cure = "Grade on a current Linux, or pass --unconfined if you trust the submissions."
    try:
        protections = _try_protections(sandbox)
    except (GradingFault, EOFError, OSError) as error:
        if sandbox.confined:
            raise UsageError(f"Student code cannot be confined here ({error}). {cure}") from None
        raise UsageError(f"Student code cannot be run here ({error}).") from None
    if sandbox.confined and not all(protections.values()):
        failed = ", ".join(name for name, holds in protections.items() if not holds)
        raise UsageError(f"Student code cannot be confined here (not blocked: {failed}). {cure}")
    return protections


def can_confine() -> bool:
    """For running our own code, which is confined where that is possible and runs anyway where not."""
    with Sandbox(confined=True) as sandbox, suppress(UsageError):
        return bool(require_protections(sandbox))
    return False


def _try_protections(sandbox: Sandbox) -> dict[str, bool]:
    with (
        tempfile.TemporaryDirectory() as folder,
        socket.create_server(("127.0.0.1", 0)) as listener,
        RemoteSession(sandbox.server(), "selftest", Limits(), {}) as session,
    ):
        file = Path(folder, "secret")
        file.touch()
        targets = f"{str(file)!r}, {__file__!r}, {listener.getsockname()[1]}, {os.getpid()}"
        session.execute(compile(f"import os, socket; file, package, port, grader = {targets}", "", "exec"))
        failures = {
            name: session.execute(compile(code, "", "exec")).failure for name, code in _ATTEMPTS.items()
        }
    return {name: bool(failure and "PermissionError" in failure.types) for name, failure in failures.items()}
