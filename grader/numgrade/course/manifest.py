"""A list of the files that we wrote into a folder, which tells them from anyone else's."""

import hashlib
import io
import shutil
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from numgrade.model.writing import replacing, write_whole

MANIFEST = ".numgrade-files"


@dataclass(frozen=True)
class Manifest:
    folder: Path
    entries: frozenset[str]

    @classmethod
    def read(cls, folder: Path) -> "Manifest":
        file = folder / MANIFEST
        return cls(folder, frozenset(file.read_text(encoding="utf-8").splitlines() if file.exists() else ()))

    @cached_property
    def names(self) -> frozenset[str]:
        return frozenset(entry.partition(" ")[2] for entry in self.entries)

    def untouched(self, name: str) -> bool:
        """Whether the file is just as we once wrote it."""
        file = self.folder / name
        return file.is_file() and _entry(name, file) in self.entries

    def write(self, files: Mapping[str, bytes | Path]) -> None:
        """A path is a file to copy, which may be too large to hold in memory."""
        # The manifest goes first, so that a run cut short leaves only files that the next one knows.
        entries = self.entries | {_entry(name, content) for name, content in files.items()}
        write_whole(self.folder / MANIFEST, "".join(f"{entry}\n" for entry in sorted(entries)).encode())
        for name, content in files.items():
            with _open(content) as source, replacing(self.folder / name) as target:
                shutil.copyfileobj(source, target)


def _entry(name: str, content: bytes | Path) -> str:
    with _open(content) as stream:
        return f"{hashlib.file_digest(stream, 'sha256').hexdigest()} {name}"


def _open(content: bytes | Path) -> io.BufferedIOBase:
    return content.open("rb") if isinstance(content, Path) else io.BytesIO(content)
