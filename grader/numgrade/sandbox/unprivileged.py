"""The layer for a grader that is root and has no Landlock: children run as a user to whom secrets are closed."""

import fcntl
import os
import stat
import sys
import sysconfig
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from numgrade.sandbox.readable import package_folders, secret_paths
from numgrade.sandbox.scratch import Scratch

_SPARE_USERS = range(61184, 65520)  # By convention no account has these, and containers still map them.


def spare_user() -> int:
    """One for each server, so that children who run side by side cannot read each other's folder."""
    return _SPARE_USERS[os.getpid() % len(_SPARE_USERS)]


def prepare_user(user: int, scratch: Scratch) -> Callable[[], None]:
    if os.geteuid() != 0:
        raise OSError("the grader is not root")
    standard = Path(sysconfig.get_path("stdlib")).resolve()
    for folder in {*package_folders(), scratch.root} - {standard}:
        if closed := _closed_above(folder):
            raise OSError(f"{closed} is closed to other users, so move {folder} out of it")
    os.chown(scratch.work, user, user)
    if _closed_above(standard):
        _import_by_descriptor(Path(sys.base_prefix))

    def become() -> None:
        os.setgroups([])
        os.setresgid(user, user, user)
        os.setresuid(user, user, user)

    return become


def _closed_above(folder: Path) -> Path | None:
    return next((path for path in (folder, *folder.parents) if not path.stat().st_mode & stat.S_IXOTH), None)


def _import_by_descriptor(prefix: Path) -> None:
    """pyenv and uv put Python in root's home. A path that starts at an open folder does not pass through that."""
    opened = f"/proc/self/fd/{os.open(prefix, os.O_PATH)}"
    for paths in (sys.path, *(vars(module).get("__path__") for module in list(sys.modules.values()))):
        if isinstance(paths, list):
            paths[:] = [
                opened + p[len(str(prefix)) :] if Path(p).is_relative_to(prefix) else p for p in paths
            ]


class ClosedFolders:
    """Takes other users' permissions off the secrets, and gives them back when the server ends.

    Several servers may guard one folder. Each holds a shared lock on it while a child lives, and none opens
    a folder that is locked.
    """

    def __init__(self, hidden: tuple[Path, ...], scratch: Scratch) -> None:
        self._hidden, self._scratch = hidden, scratch
        self._taken: dict[Path, int] = {}

    @contextmanager
    def held(self) -> Iterator[None]:
        with ExitStack() as locks:
            for path in secret_paths(self._hidden, self._scratch.root):
                # What cannot be closed, on a read-only disk for one, is for the start-up test to find.
                with suppress(OSError):
                    locks.enter_context(_locked(path, fcntl.LOCK_SH))
                with suppress(OSError):
                    mode = path.stat().st_mode
                    if mode & stat.S_IRWXO:
                        path.chmod(mode & ~stat.S_IRWXO)
                        self._taken[path] = mode & stat.S_IRWXO
            yield

    def reopen(self) -> None:
        for path, permissions in self._taken.items():
            with suppress(OSError), _locked(path, fcntl.LOCK_EX):
                path.chmod(path.stat().st_mode | permissions)


@contextmanager
def _locked(path: Path, kind: int) -> Iterator[None]:
    descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
    try:
        fcntl.flock(descriptor, kind | fcntl.LOCK_NB)
        yield
    finally:
        os.close(descriptor)
