"""The notebooks and scripts that `numgrade leaks` is given, each with the data and modules that it names."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from numgrade.intake.contents import File, list_files
from numgrade.intake.documents import Document, read_documents
from numgrade.intake.entries import Entry, list_folder
from numgrade.intake.modules import Modules
from numgrade.intake.names import CODE, Kind, kind_of
from numgrade.intake.uploads import Part, Upload
from numgrade.model.errors import Unreadable, UsageError
from numgrade.model.limits import Limits
from numgrade.model.messages import say
from numgrade.model.people import Person
from numgrade.model.work import Work

_STRING_END = re.compile(r"""["'/\\]([^"'\n/\\]{1,200})(?=["'])""")  # It may be a file's name.
_LEVELS = 3  # Of folders that are searched for a single file's data.


@dataclass(frozen=True)
class Study:
    name: str
    file: File
    beside: Sequence[File]

    def work(self, limits: Limits) -> Work:
        """Raises Unreadable."""
        main = next(iter(read_documents([self.file], (), limits)), None)
        if not main or not main.cells:
            raise Unreadable(main and main.unread or say("it holds no code"))
        words = set(re.findall(r"\w+", main.code))
        scripts = [
            file
            for file in self.beside
            if file.kind is Kind.SCRIPT and words & set(Path(file.path).with_suffix("").parts)
        ]
        modules = Modules(read_documents(scripts, (), limits)).imported_by(main)
        data = {
            name: file.entry.read(limits.file_mib)
            for name, file in dict(self._data([main, *modules.values()])).items()
        }
        return Work(self.file.name, main.cells, {path: module.code for path, module in modules.items()}, data)

    def _data(self, documents: list[Document]) -> Iterator[tuple[str, File]]:
        """The files that the code names, the nearest last. An LMS may have put the student's name in front."""
        names = {name for document in documents for name in _STRING_END.findall(document.code)}
        for file in sorted(self.beside, key=self._nearness):
            endings = {
                file.name,
                *(
                    file.name[at + 1 :]
                    for at, sign in enumerate(file.name)
                    if sign == "_" and "." in file.name
                ),
            }
            yield from ((name, file) for name in names & endings if file.kind not in CODE)

    def _nearness(self, file: File) -> tuple[int, int]:
        return len(os.path.commonprefix([file.path, self.file.path])), -len(file.path)


def find_studies(paths: Sequence[Path], data: Path | None, limits: Limits) -> list[Study]:
    """Each file, and all notebooks and scripts in each folder or zip. The folder `data` serves them all."""
    shared = _files_of(_entries(data, _LEVELS), limits) if data else []
    folders: dict[Path, list[File]] = {}
    studies = []
    for path in paths:
        if not path.exists():
            raise UsageError(f"{path} does not exist.")
        if path.is_dir() or kind_of(path.name) is Kind.ARCHIVE:
            entries = list_folder(path) if path.is_dir() else [_entry(path)]
            files, place = _files_of(entries, limits), path if path.is_dir() else path.parent
            code = [file for file in files if file.kind in CODE and not file.set_aside]
            studies += [Study(str(place / file.path), file, [*files, *shared]) for file in code]
            continue
        if path.parent not in folders:
            folders[path.parent] = _files_of(_entries(path.parent, _LEVELS), limits)
        studies += [
            Study(str(path), file, [*folders[path.parent], *shared])
            for file in _files_of([_entry(path)], limits)
        ]
    if not studies:
        raise UsageError(f"There is no notebook or script in {', '.join(map(str, paths))}.")
    return studies


def _entry(path: Path) -> Entry:
    return Entry(path.name, path.stat().st_size, lambda: path.open("rb"))


def _entries(folder: Path, levels: int) -> list[Entry]:
    """It may be anyone's home folder, so hidden folders, deep ones and archives stay closed."""
    entries = []
    for entry in list_folder(folder):
        if not entry.children and kind_of(entry.name) is not Kind.ARCHIVE:
            entries.append(entry)
        elif entry.children and levels > 1 and not entry.name.startswith("."):
            entries.append(Entry(entry.name, children=partial(_entries, folder / entry.name, levels - 1)))
    return entries


def _files_of(entries: list[Entry], limits: Limits) -> list[File]:
    """Each entry counts as an upload, with the limits of one."""
    nobody = Person("")
    return [
        file
        for entry in entries
        for file in list_files(Upload(nobody, (Part(nobody, entry, entry.name),), limits))
    ]
