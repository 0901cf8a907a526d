"""Every file in one upload, however deep in folders and archives, within limits."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

from numgrade.intake.archives import list_archive, too_large
from numgrade.intake.entries import MOST_ENTRIES, MOST_FOLDER_LEVELS, TOO_DEEP, TOO_MANY, Entry, refuse
from numgrade.intake.names import CODE, Kind, is_litter, is_set_aside, kind_of
from numgrade.intake.uploads import Upload
from numgrade.model.errors import Unreadable
from numgrade.model.limits import MIB, Limits
from numgrade.model.messages import printable
from numgrade.model.people import Stamp

MOST_ARCHIVE_LEVELS = 4
_ENVIRONMENT_MARKS = {"pyvenv.cfg", "conda-meta"}
_ENVIRONMENT_FOLDERS = {"bin", "lib", "lib64", "include", "scripts", "share", "etc", "library", "conda-meta"}


@dataclass(frozen=True)
class File:
    path: str  # Within the upload. An archive counts as a folder.
    entry: Entry
    kind: Kind
    age: int
    stamp: Stamp
    set_aside: bool = False

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2]

    @property
    def folder(self) -> str:
        """The path before its name: empty, or with a slash at the end."""
        return self.path.removesuffix(self.name)


def list_files(upload: Upload) -> list[File]:
    """A folder or archive that cannot be listed is there as one file, which says why when it is read."""
    walk = _Walk(upload.limits)
    tops = (File("", replace(p.entry, name=p.name), Kind.ARCHIVE, p.age, p.stamp) for p in upload.parts)
    return [file for top in tops for file in walk.files(top.entry, top, 0)]


@dataclass
class _Walk:
    limits: Limits
    entries_seen: int = 0
    bytes_unpacked: int = 0
    bytes_sniffed: int = 0

    def files(self, entry: Entry, folder: File, archives: int) -> list[File]:
        name = entry.name.rpartition("/")[2]
        if is_litter(name):
            return []
        path = "/".join(filter(None, (folder.path, printable(entry.name))))
        file = File(
            path, entry, kind_of(name), folder.age, folder.stamp, folder.set_aside or is_set_aside(name)
        )
        if not entry.children and file.kind is not Kind.ARCHIVE and not self._is_renamed_zip(file):
            return [file]
        try:
            return list(self._inside(file, archives))
        except Unreadable as error:
            closed = replace(entry, size=0, open=partial(refuse, error.cause))
            return [replace(file, path=path or ".", entry=closed, kind=Kind.ARCHIVE)]

    def _inside(self, folder: File, archives: int) -> Iterator[File]:
        entry = folder.entry
        if folder.path.count("/") >= MOST_FOLDER_LEVELS or (
            archives == MOST_ARCHIVE_LEVELS and not entry.children
        ):
            raise Unreadable(TOO_DEEP)
        if self.entries_seen > MOST_ENTRIES:
            raise Unreadable(TOO_MANY)
        if entry.children:
            children = entry.children()
        else:
            children = self._unpack(entry)
            archives += 1
        # A folder of data files is passed over whole, and leaves room for the work beside it.
        if len(children) > MOST_ENTRIES:
            raise Unreadable(TOO_MANY)
        self.entries_seen += len(children)
        # People also make an environment in the very folder that they work in.
        is_environment = _ENVIRONMENT_MARKS & {child.name for child in children}
        for child in children:
            if is_environment and child.children and child.name.lower() in _ENVIRONMENT_FOLDERS:
                only_code = replace(child, children=partial(_code_in, child.children))
                yield from self.files(only_code, replace(folder, set_aside=True), archives)
            else:
                yield from self.files(child, folder, archives)

    def _is_renamed_zip(self, file: File) -> bool:
        if file.kind is Kind.TEXT and self.bytes_sniffed < self.limits.archive_mib * MIB:
            with suppress(Unreadable):
                content = file.entry.read(self.limits.file_mib)
                self.bytes_sniffed += len(content)
                return content.startswith(b"PK\x03\x04")
        return False

    def _unpack(self, archive: Entry) -> list[Entry]:
        children = list_archive(archive, self.limits.archive_mib)
        size = _size(children, MOST_FOLDER_LEVELS)
        if self.bytes_unpacked + size > self.limits.archive_mib * MIB:
            raise Unreadable(too_large(self.limits.archive_mib))
        self.bytes_unpacked += size
        return children


def _size(entries: list[Entry], levels: int) -> int:
    return sum(
        _size(entry.children(), levels - 1) if entry.children and levels else entry.size
        for entry in entries
        if not is_litter(entry.name)
    )


def _code_in(children: Callable[[], list[Entry]]) -> list[Entry]:
    return [entry for entry in children() if not entry.children and kind_of(entry.name) in CODE]
