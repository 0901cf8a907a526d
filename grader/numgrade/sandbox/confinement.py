"""Confining a child with every layer that this machine has. The server prepares them once."""

import os
import signal
import sys
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from pathlib import Path

from numgrade.sandbox.prctl import prctl
from numgrade.sandbox.scratch import Scratch
from numgrade.sandbox.unprivileged import ClosedFolders, prepare_user, spare_user

Restriction = Callable[[], None]

_PR_SET_PDEATHSIG, _PR_SET_NO_NEW_PRIVS = 1, 38


@dataclass(frozen=True)
class Layers:
    """The layers of confinement that a server found. Whether they hold is for the start-up test to say."""

    missing: dict[str, str]  # The reason, by layer.
    user: int | None  # Whom children run as, if not as the grader.
    guard_files: bool


class Confinement:
    def __init__(self, scratch: Scratch, hidden: tuple[Path, ...]) -> None:
        self._missing: dict[str, str] = {}
        self._landlock = self._layer("Landlock", lambda: _landlock(scratch, hidden))
        self._seccomp = self._layer("seccomp", _seccomp)
        # Only in Landlock's stead, since it has to change the modes of the instructor's folders.
        user = spare_user()
        self._user = (
            None if self._landlock else self._layer("other user", lambda: prepare_user(user, scratch))
        )
        self._closed = ClosedFolders(hidden, scratch) if self._user else None
        self.layers = Layers(self._missing, user if self._user else None, bool(self._landlock or self._user))

    def apply(self) -> None:
        """Confine this process, which must have one thread. The user changes first, or it would undo the rest."""
        for restrict in (self._user, _die_with_server, self._landlock, self._seccomp):
            if restrict:
                restrict()

    def guarding(self) -> AbstractContextManager:
        """For the server to hold while a child lives: it keeps the secret folders closed to the spare user."""
        return self._closed.held() if self._closed else nullcontext()

    def close(self) -> None:
        if self._closed:
            self._closed.reopen()

    def _layer(self, name: str, prepare: Callable[[], Restriction]) -> Restriction | None:
        try:
            if sys.platform != "linux":
                raise OSError("it needs Linux")
            restrict = prepare()
            _rehearse(restrict)
        except Exception as error:  # Each library has errors of its own, even for being imported.
            self._missing[name] = str(error) or type(error).__name__
            return None
        return restrict


def _landlock(scratch: Scratch, hidden: tuple[Path, ...]) -> Restriction:
    from numgrade.sandbox import landlock

    return landlock.prepare(scratch, hidden)


def _seccomp() -> Restriction:
    from numgrade.sandbox import seccomp

    return seccomp.prepare()


def _die_with_server() -> None:
    """Also give up gaining privileges, as Landlock and seccomp both require."""
    if sys.platform == "linux":
        prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
        prctl(_PR_SET_NO_NEW_PRIVS, 1)


def _rehearse(restrict: Restriction) -> None:
    """A kernel or a container may refuse a restriction only when it is applied, so apply it in a spare process."""
    answer, telling = os.pipe()
    if (pid := os.fork()) == 0:
        try:
            _die_with_server()
            restrict()
            os._exit(0)
        except Exception as error:
            os.write(telling, str(error).encode())
        finally:
            os._exit(1)
    os.close(telling)
    with os.fdopen(answer) as pipe:
        problem = pipe.read()
    if os.waitpid(pid, 0)[1]:
        raise OSError(problem or "the kernel ends a process that uses it")
