"""Opening an output folder for one command."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from numgrade.grading.migration import format_of, migrate
from numgrade.grading.records import FORMAT
from numgrade.grading.store import Store
from numgrade.model.errors import UsageError

_PATIENCE = 0.5  # Seconds. The marking page holds the lock for a moment with each mark.


def has_results(folder: Path) -> bool:
    """Raises UsageError where a newer numgrade wrote them."""
    return bool(format_of(Store(folder)))


def require_results(folder: Path) -> None:
    if not has_results(folder):
        raise UsageError(f"{folder} holds no results. Give the --out folder of numgrade grade.")


@contextmanager
def claim(folder: Path) -> Iterator[Store]:
    """The folder's store, in today's format. Refused if it holds someone else's files, or is in use."""
    store = Store(folder)
    if folder.is_file() or (not store.private.is_dir() and any(folder.glob("[!.]*"))):
        raise UsageError(f"{folder} holds files that numgrade did not write. Choose a new or empty folder.")
    if format_of(store) != FORMAT:
        store.private.mkdir(parents=True, exist_ok=True)
        for private in (folder, store.private):
            with suppress(PermissionError):  # The folder is a colleague's, or its disk knows no owners.
                private.chmod(0o700)
    with locked(store, _PATIENCE):
        for draft in [*folder.glob(".*.draft"), *folder.glob("*/.*.draft")]:
            draft.unlink()
        migrate(store)
        yield store


@contextmanager
def locked(store: Store, patience: float) -> Iterator[None]:
    """Keeps other writers out. Raises UsageError if one is still there after `patience` seconds."""
    import fcntl  # Absent on Windows, where the other commands still work.

    end = time.monotonic() + patience
    with (store.private / "lock").open("w") as lock:
        while True:
            with suppress(BlockingIOError):
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
            if time.monotonic() > end:
                raise UsageError(f"Another run is writing to {store.folder}. Wait for it to end.")
            time.sleep(0.01)
        yield
