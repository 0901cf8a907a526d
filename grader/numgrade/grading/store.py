"""The private part of an output folder: its records, and the works and verdicts that they name."""

import hashlib
import json
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import TypeVar

import msgspec

from numgrade.course.settings import new_seed
from numgrade.grading import format_1
from numgrade.grading.records import FORMAT, Records
from numgrade.model.errors import UsageError
from numgrade.model.files import write_durably, write_whole
from numgrade.model.grades import Grade
from numgrade.model.work import Cell, Work

T = TypeVar("T")

_GRADE = msgspec.json.Decoder(Grade)


class _Head(msgspec.Struct):
    """What every format's run.json begins with."""

    format: int
    version: str = ""


class _Origin(msgspec.Struct):
    course: str = ""


@dataclass(frozen=True)
class Store:
    folder: Path

    @property
    def private(self) -> Path:
        return self.folder / ".numgrade"

    @property
    def format(self) -> int | None:
        """None where nothing has been graded. Raises UsageError for a format that we do not know."""
        if not self._run.exists():
            return 1 if self._results_of_format_1.is_dir() else None
        head = self._decode(_Head)
        if head.format > FORMAT:
            raise UsageError(
                f"{self.folder} was written by a newer numgrade ({head.version}). Upgrade this one."
            )
        return head.format

    def require_results(self) -> None:
        if not self.format:
            raise UsageError(f"{self.folder} holds no results. Give the --out folder of numgrade grade.")

    def course(self) -> str:
        """`Records.course`, without the cost of loading them."""
        return self._decode(_Origin).course

    def load(self) -> Records:
        """Writes nothing, whatever the format."""
        if self.format == 1:
            return self._converted(lambda name, grade: None)
        return self._decode(Records) if self._run.exists() else Records()

    def save(self, records: Records) -> None:
        write_durably(self._run, msgspec.json.encode(records))

    def migrate(self) -> None:
        """Format 1 stands until run.json is replaced, and its files go only then."""
        if self.format == 1:
            self.close_to_others()
            self.save(self._converted(self.keep_verdict))
        shutil.rmtree(self._results_of_format_1, ignore_errors=True)

    def secret_seed(self) -> int:
        """Drawn once, and kept even if the run that drew it is killed."""
        file = self.private / "seed"
        if not file.exists():
            write_durably(file, str(new_seed()).encode())
        return int(file.read_bytes())

    def keep_work(self, work: Work) -> str:
        """Data files are kept apart, since a whole class may upload the same one."""
        data = {name: self._keep(content) for name, content in work.data.items()}
        fields = {k: v for k, v in asdict(work).items() if k not in ("original", "written_cells")}
        # Not msgspec: a notebook's text may hold lone surrogates.
        return self._keep(json.dumps(fields | {"data": data}).encode())

    def work(self, name: str, with_data: bool = True) -> Work:
        kept = json.loads((self.private / "work" / name).read_bytes())
        files = kept["data"].items() if with_data else ()
        data = {path: (self.private / "work" / key).read_bytes() for path, key in files}
        return Work(**kept | {"cells": tuple(Cell(**cell) for cell in kept["cells"]), "data": data})

    def keep_verdict(self, name: str, grade: Grade) -> None:
        write_whole(self.private / "verdicts" / name, msgspec.json.encode(grade))

    def verdict(self, name: str) -> Grade | None:
        """None if it is absent, or a power cut left it incomplete: the work is then graded again."""
        try:
            return _GRADE.decode(self.private.joinpath("verdicts", name).read_bytes()) if name else None
        except (FileNotFoundError, msgspec.DecodeError):
            return None

    def forget_other_verdicts(self, records: Records) -> None:
        used = {score.verdict for sheet in records.sheets.values() for score in sheet.scores.values()}
        for file in [*self.private.glob("verdicts/*"), *self.private.glob("work/.*.draft")]:
            if file.name not in used:
                file.unlink()

    @property
    def _run(self) -> Path:
        return self.private / "run.json"

    @property
    def _results_of_format_1(self) -> Path:
        return self.private / "students"

    def _decode(self, kind: type[T]) -> T:
        try:
            return msgspec.json.decode(self._run.read_bytes(), type=kind)
        except msgspec.DecodeError as error:
            raise UsageError(f"{self._run} is damaged ({error}). Restore it from a backup.") from None

    def _converted(self, keep: Callable[[str, Grade], None]) -> Records:
        run = self._decode(Records) if self._run.exists() else Records()
        # The seed 0 is the bundled course's, which anyone can read.
        run = replace(run, format=FORMAT, seed=run.seed or None)
        return format_1.with_results(run, format_1.read_results(self._results_of_format_1), keep)

    def _keep(self, content: bytes) -> str:
        file = self.private / "work" / hashlib.sha256(content).hexdigest()[:24]
        if not file.exists() or file.stat().st_size != len(content):
            write_whole(file, content)
        return file.name

    def close_to_others(self) -> None:
        for folder in (self.folder, self.private):
            with suppress(PermissionError):  # The folder is a colleague's, or its disk knows no owners.
                folder.chmod(0o700)


@contextmanager
def claim(folder: Path) -> Iterator[Store]:
    """Open `folder` for one command, unless it holds someone else's files or another is using it."""
    import fcntl  # Absent on Windows, where results can still be read.

    store = Store(folder)
    if folder.is_file() or (not store.private.is_dir() and any(folder.glob("[!.]*"))):
        raise UsageError(f"{folder} holds files that numgrade did not write. Choose a new or empty folder.")
    if not store.format:
        store.private.mkdir(parents=True, exist_ok=True)
        store.close_to_others()
    with (store.private / "lock").open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise UsageError(f"Another run is writing to {folder}. Wait for it to end.") from None
        for draft in [*folder.glob(".*.draft"), *folder.glob("*/.*.draft")]:
            draft.unlink()
        store.migrate()
        yield store
