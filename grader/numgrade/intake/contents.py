"""Every file in one upload, however deep in folders and archives, within limits."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial

from numgrade.intake.archives import list_archive, too_large
from numgrade.intake.entries import Entry, Unreadable, refuse
from numgrade.intake.names import Kind, is_litter, kind_of
from numgrade.intake.uploads import Upload
from numgrade.model.limits import MIB
from numgrade.model.messages import Message, printable, say

MOST_ENTRIES = 10_000
MOST_FOLDER_LEVELS = 100
MOST_ARCHIVE_LEVELS = 4
_ENVIRONMENT_MARKS = {"pyvenv.cfg", "conda-meta"}


@dataclass(frozen=True)
class File:
    path: str  # Within the upload. An archive counts as a folder.
    entry: Entry
    kind: Kind
    age: int


def list_files(upload: Upload) -> list[File]:
    """A folder or archive that cannot be listed is there as one file, which says why when it is read."""
    walk = _Walk(upload.limits.archive_mib)
    return [file for part in upload.parts for file in walk.files(part.entry, "", part.age, 0)]


@dataclass
class _Walk:
    archive_mib: int
    entries_seen: int = 0
    bytes_unpacked: int = 0

    def files(self, entry: Entry, folder: str, age: int, archives: int) -> list[File]:
        if is_litter(entry.name):
            return []
        path = "/".join(filter(None, (folder, printable(entry.name))))
        kind = kind_of(entry.name)
        if not entry.children and kind is not Kind.ARCHIVE:
            # A link at the top, or with no ending, may stand for a folder.
            is_folder = entry.is_link and (kind is Kind.TEXT or (kind is Kind.OTHER and not folder))
            return [File(path, entry, Kind.ARCHIVE if is_folder else kind, age)]
        try:
            return list(self._inside(entry, path, age, archives))
        except Unreadable as error:
            closed = replace(entry, size=0, open=partial(refuse, error.cause))
            return [File(path or ".", closed, Kind.ARCHIVE, age)]

    def _inside(self, entry: Entry, path: str, age: int, archives: int) -> Iterator[File]:
        if path.count("/") >= MOST_FOLDER_LEVELS or (archives == MOST_ARCHIVE_LEVELS and not entry.children):
            raise Unreadable(say("it lies too deep in folders or archives"))
        if self.entries_seen > MOST_ENTRIES:
            raise Unreadable(_too_many())
        if entry.children:
            children = entry.children()
        else:
            children = self._unpack(entry)
            archives += 1
        if _ENVIRONMENT_MARKS & {child.name for child in children}:
            # People also make an environment in the very folder that they work in.
            children = [child for child in children if not _is_environment_folder(child)]
        # A folder of data files is passed over whole, and leaves room for the work beside it.
        if len(children) > MOST_ENTRIES:
            raise Unreadable(_too_many())
        self.entries_seen += len(children)
        for child in children:
            yield from self.files(child, path, age, archives)

    def _unpack(self, archive: Entry) -> list[Entry]:
        children = list_archive(archive, self.archive_mib)
        size = _size(children, MOST_FOLDER_LEVELS)
        if self.bytes_unpacked + size > self.archive_mib * MIB:
            raise Unreadable(too_large(self.archive_mib))
        self.bytes_unpacked += size
        return children


def _size(entries: list[Entry], levels: int) -> int:
    return sum(
        _size(entry.children(), levels - 1) if entry.children and levels else entry.size
        for entry in entries
        if not is_litter(entry.name)
    )


def _is_environment_folder(entry: Entry) -> bool:
    names = ("bin", "lib", "lib64", "include", "scripts", "share", "etc", "library", "conda-meta")
    return entry.name.lower() in names


def _too_many() -> Message:
    return say("the upload holds more than %(limit)s files", limit=MOST_ENTRIES)
