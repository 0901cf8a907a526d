"""The output folder: a record per student and exercise, from which every other file is assembled."""

import hashlib
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

import msgspec

from numgrade.model.errors import UsageError
from numgrade.model.files import write_whole
from numgrade.model.grades import FORMAT, Result, Run

_RESULT = msgspec.json.Decoder(Result)


def slug(student: str) -> str:
    """A file name for a student. A name that is not plain gets a hash, so that no two share a file."""
    if re.fullmatch(r"[a-z0-9][a-z0-9_]{0,59}", student):
        return student
    digest = hashlib.sha256(student.encode()).hexdigest()[:8]
    readable = "_".join(re.findall(r"\w+", student))[:40] or "student"
    return f"{readable}-{digest}"


@dataclass(frozen=True)
class Store:
    folder: Path

    @property
    def records(self) -> Path:
        return self.folder / ".numgrade"

    def page(self, student: str) -> Path:
        return self.folder / "feedback" / f"{slug(student)}.html"

    def save(self, result: Result) -> None:
        """The student's page goes first, so a page that exists is never out of date."""
        self.page(result.student).unlink(missing_ok=True)
        write_whole(self._file(result.student, result.exercise), msgspec.json.encode(result))

    def rename(self, result: Result, student: str) -> None:
        self.save(replace(result, student=student))
        self.page(result.student).unlink(missing_ok=True)
        self._file(result.student, result.exercise).unlink()

    def load(self, student: str, exercise: str) -> Result | None:
        return _read(self._file(student, exercise))

    def results(self, student: str) -> list[Result]:
        """One student's results, in teaching order."""
        found = map(_read, (self.records / "students" / slug(student)).glob("*.json"))
        return sorted(filter(None, found), key=lambda result: (result.order, result.exercise))

    def students(self) -> list[str]:
        folders = self.records.glob("students/*")
        firsts = (next(filter(None, map(_read, folder.glob("*.json"))), None) for folder in folders)
        return sorted(
            (result.student for result in firsts if result), key=lambda name: (name.casefold(), name)
        )

    def save_run(self, run: Run) -> None:
        write_whole(self.records / "run.json", msgspec.json.encode(run))

    @property
    def has_run(self) -> bool:
        return (self.records / "run.json").exists()

    def load_run(self) -> Run:
        if not self.has_run:
            raise UsageError(f"{self.folder} holds no results. Give the --out folder of numgrade grade.")
        run = msgspec.json.decode((self.records / "run.json").read_bytes(), type=Run)
        if run.format > FORMAT:
            raise UsageError(
                f"{self.folder} was written by a newer numgrade ({run.version}). Upgrade this one."
            )
        return run

    def _file(self, student: str, exercise: str) -> Path:
        return self.records / "students" / slug(student) / f"{exercise}.json"


def _read(file: Path) -> Result | None:
    """None for a record that is absent, or that a power cut left incomplete: it is graded again."""
    try:
        return _RESULT.decode(file.read_bytes())
    except (FileNotFoundError, msgspec.DecodeError):
        return None


@contextmanager
def claim(folder: Path) -> Iterator[Store]:
    """Open `folder` for one run, unless it holds someone else's files or another run is using it."""
    import fcntl  # Absent on Windows, where results can still be read.

    store = Store(folder)
    if folder.is_file() or (not store.records.is_dir() and any(folder.glob("[!.]*"))):
        raise UsageError(f"{folder} holds files that numgrade did not write. Choose a new or empty folder.")
    store.records.mkdir(parents=True, exist_ok=True)
    with (store.records / "lock").open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise UsageError(f"Another run is writing to {folder}. Wait for it to end.") from None
        if store.has_run:
            store.load_run()
        for draft in folder.rglob(".*.draft"):
            draft.unlink()
        yield store
