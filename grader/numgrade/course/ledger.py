"""A list of the files that we wrote into a folder, which tells them from anyone else's."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

from numgrade.model.files import write_whole

LEDGER = ".numgrade-files"


@dataclass(frozen=True)
class Ledger:
    folder: Path
    entries: frozenset[str]

    @classmethod
    def read(cls, folder: Path) -> "Ledger":
        file = folder / LEDGER
        return cls(folder, frozenset(file.read_text(encoding="utf-8").splitlines() if file.exists() else ()))

    def lists(self, name: str) -> bool:
        return any(entry.partition(" ")[2] == name for entry in self.entries)

    def untouched(self, name: str) -> bool:
        """Whether the file is just as we once wrote it."""
        file = self.folder / name
        return file.is_file() and _entry(name, file.read_bytes()) in self.entries

    def write(self, files: dict[str, bytes]) -> None:
        # The ledger goes first, so that a run cut short leaves only files that the next one knows.
        entries = self.entries | {_entry(name, content) for name, content in files.items()}
        write_whole(self.folder / LEDGER, "".join(f"{entry}\n" for entry in sorted(entries)).encode())
        for name, content in files.items():
            write_whole(self.folder / name, content)


def _entry(name: str, content: bytes) -> str:
    return f"{hashlib.sha256(content).hexdigest()} {name}"
