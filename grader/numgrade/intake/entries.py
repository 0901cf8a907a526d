"""Files and folders that look alike on disk and inside an archive, and are read only on demand."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO, NoReturn

from numgrade.model.errors import Unreadable
from numgrade.model.limits import MIB
from numgrade.model.messages import Message, say

MOST_ENTRIES = 10_000  # In one upload.
MOST_FOLDER_LEVELS = 100

TOO_MANY = say("the upload holds more than %(limit)s files", limit=MOST_ENTRIES)
TOO_DEEP = say("it lies too deep in folders or archives")
NOT_A_FILE = say("it is a link or a device, not a plain file")


def refuse(cause: Message = NOT_A_FILE) -> NoReturn:
    raise Unreadable(cause)


@dataclass(frozen=True, slots=True)
class Entry:
    """A folder has `children`. Links and devices are neither opened nor followed."""

    name: str
    size: int = 0
    open: Callable[[], IO[bytes]] = refuse
    children: Callable[[], list[Entry]] | None = None

    @property
    def is_link(self) -> bool:
        return self.open is refuse and not self.children

    def read(self, limit_mib: int) -> bytes:
        if self.size > limit_mib * MIB:
            raise Unreadable(say("it is larger than %(limit)s MiB", limit=limit_mib))
        try:
            with self.open() as stream:
                return stream.read(self.size + 1)
        except OSError as error:
            raise _denied(error) from None


def list_folder(folder: Path) -> list[Entry]:
    try:
        with os.scandir(folder) as found:
            return sorted(map(_entry, found), key=lambda entry: entry.name)
    except OSError as error:
        raise _denied(error) from None


def digest(entries: list[Entry], limit_mib: int) -> str:
    """Of names and sizes, and of as many bytes as can be read within the limit."""
    whole, pending, left = hashlib.sha256(), list(entries), limit_mib * MIB
    while pending and left > 0:
        entry = pending.pop()
        whole.update(f"{entry.name}/{entry.size}/".encode())
        left -= max(entry.size, 4096)  # So that the number of files is bounded too.
        with suppress(Unreadable):
            if entry.children:
                pending += entry.children()
            else:
                whole.update(entry.read(limit_mib))
    return whole.hexdigest()


def readable_name(raw: bytes) -> str:
    """Bytes that are not UTF-8 become escapes, so that different names stay different."""
    return raw.decode(errors="backslashreplace")


def _entry(found: os.DirEntry[str]) -> Entry:
    name, path = readable_name(os.fsencode(found.name)), Path(found.path)
    if found.is_dir(follow_symlinks=False):
        return Entry(name, children=partial(list_folder, path))
    if found.is_file(follow_symlinks=False):
        return Entry(name, found.stat().st_size, lambda: path.open("rb"))
    return Entry(name)


def _denied(error: OSError) -> Unreadable:
    return Unreadable(say("the system says “%(error)s”", error=error.strerror or error))
