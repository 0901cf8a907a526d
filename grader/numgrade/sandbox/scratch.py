"""The one folder in which student code may write."""

import os
import subprocess
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

_PER_ENTRY = 4096  # So that countless empty files count too.


def fill(scratch: Path, modules: Mapping[str, str]) -> None:
    for name, source in modules.items():
        path = (scratch / name).resolve()
        if path.is_relative_to(scratch):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(source, encoding="utf-8", errors="replace")


def exceeds(scratch: Path, pid: int, limit: int) -> bool:
    """Whether the files, those that `pid` has deleted but holds open among them, are larger than `limit`."""
    total, pending = 0, [str(scratch)]
    for held in Path(f"/proc/{pid}/fd").glob("*"):
        with suppress(OSError):
            status = held.stat()
            total += status.st_size if status.st_nlink == 0 else 0
    while pending and total <= limit:
        try:
            for entry in os.scandir(pending.pop()):
                total += _PER_ENTRY + entry.stat(follow_symlinks=False).st_size
                pending += [entry.path] if entry.is_dir(follow_symlinks=False) else []
        except FileNotFoundError:
            continue
        except OSError:
            return True  # A folder that cannot be read could hide anything.
    return total > limit


def empty(scratch: Path) -> None:
    """The folder itself stays: Landlock's rule is tied to it."""
    if any(scratch.iterdir()):
        # The system's tools cope with folders that are unreadable or nested thousands deep.
        subprocess.run(
            ["/bin/sh", "-c", "chmod -R u+rwx .; find . -mindepth 1 -delete"], cwd=scratch, check=True
        )


def remove(scratch: Path) -> None:
    with suppress(FileNotFoundError):
        empty(scratch)
        scratch.rmdir()
