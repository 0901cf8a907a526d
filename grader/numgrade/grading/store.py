"""The private part of an output folder: its records, and the files, works and verdicts that they name."""

import hashlib
import json
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeVar

import msgspec

from numgrade.course.settings import new_seed
from numgrade.grading.records import Published, Records, ReportedStudent
from numgrade.model.errors import UsageError
from numgrade.model.grades import Grade
from numgrade.model.work import Work
from numgrade.model.writing import write_durably, write_whole

T = TypeVar("T")
_GRADE = msgspec.json.Decoder(Grade)


@dataclass(frozen=True)
class Store:
    folder: Path

    @property
    def private(self) -> Path:
        return self.folder / ".numgrade"

    def load(self) -> Records:
        return self.decode("run.json", Records) or Records()

    def save(self, records: Records) -> None:
        write_durably(self.private / "run.json", msgspec.json.encode(records))

    def reported(self) -> list[ReportedStudent]:
        return self.decode("reported.json", list[ReportedStudent]) or []

    def save_reported(self, students: list[ReportedStudent]) -> None:
        write_durably(self.private / "reported.json", msgspec.json.encode(students))

    def published(self) -> Published:
        return self.decode("published.json", Published) or Published()

    def save_published(self, published: Published) -> None:
        write_whole(self.private / "published.json", msgspec.json.encode(published))

    def decode(self, name: str, kind: type[T]) -> T | None:
        """The private file `name`, or as much of it as `kind` has fields for. None if it is absent."""
        file = self.private / name
        try:
            return msgspec.json.decode(file.read_bytes(), type=kind) if file.exists() else None
        except msgspec.DecodeError as error:
            raise UsageError(f"{file} is damaged ({error}). Restore it from a backup.") from None

    def secret_seed(self) -> int:
        """Drawn once, and kept even if the run that drew it is killed."""
        file = self.private / "seed"
        if not file.exists():
            write_durably(file, str(new_seed()).encode())
        return int(file.read_bytes())

    def keep(self, content: bytes) -> str:
        """Stores `content` once, however many hand it in, and returns its name."""
        file = self.path(hashlib.sha256(content).hexdigest()[:24])
        if not file.exists() or file.stat().st_size != len(content):
            write_whole(file, content)
        return file.name

    def path(self, name: str) -> Path:
        """Of something that `keep` has stored."""
        return self.folder.joinpath(".numgrade", "work", name)

    def keep_work(self, work: Work) -> str:
        """Without `work.original`, so that the same code with other outputs is the same work."""
        fields = msgspec.to_builtins(replace(work, data={}, original=b""))
        fields["data"] = {name: self.keep(content) for name, content in work.data.items()}
        return self.keep(json.dumps(fields).encode())  # Unlike msgspec, json takes lone surrogates.

    def work(self, name: str, with_data: bool = True) -> Work:
        fields = json.loads(self.path(name).read_bytes())
        files = fields["data"].items() if with_data else ()
        return msgspec.convert(fields | {"data": {n: self.path(key).read_bytes() for n, key in files}}, Work)

    def keep_verdict(self, name: str, grade: Grade) -> None:
        write_whole(self.private / "verdicts" / name, msgspec.json.encode(grade))

    def verdict(self, name: str) -> Grade | None:
        """None if it is absent, or a power cut left it incomplete: the work is then graded again."""
        try:
            return _GRADE.decode(self.private.joinpath("verdicts", name).read_bytes()) if name else None
        except (FileNotFoundError, msgspec.DecodeError):
            return None

    def forget_other_verdicts(self, records: Records) -> None:
        used = {score.verdict for graded in records.exercises.values() for score in graded.scores.values()}
        for file in [*self.private.glob("verdicts/*"), *self.private.glob("work/.*.draft")]:
            if file.name not in used:
                file.unlink()
