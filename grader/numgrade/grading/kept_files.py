"""A hand-in's files in the store, exactly as they were uploaded, and the way back to an upload."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import msgspec

from numgrade.grading.store import Store
from numgrade.intake.entries import MOST_ENTRIES, MOST_FOLDER_LEVELS, TOO_DEEP, TOO_MANY, Entry, refuse
from numgrade.intake.names import is_litter
from numgrade.intake.uploads import Part
from numgrade.model.errors import Unreadable
from numgrade.model.limits import Limits
from numgrade.model.messages import Message
from numgrade.model.people import Person, Stamp


class KeptFile(msgspec.Struct, frozen=True, omit_defaults=True):
    """A file with its `content`'s name in the store, a folder, or either with why it could not be read.

    A link has none of these.
    """

    name: str
    size: int = 0
    content: str = ""
    children: "tuple[KeptFile, ...] | None" = None
    unreadable: Message | None = None
    stamp: Stamp = Stamp()  # At the top level only.


def keep_files(parts: Sequence[Part], limits: Limits, store: Store) -> str:
    """Stores all but litter, and returns the name of their list."""
    keeper = _Keeper(store, max(limits.file_mib, limits.archive_mib))
    kept = [msgspec.structs.replace(keeper.keep(p.entry, 0), name=p.name, stamp=p.stamp) for p in parts]
    return store.keep(msgspec.json.encode(kept))


def kept_files(name: str, store: Store) -> list[KeptFile]:
    return msgspec.json.decode(store.path(name).read_bytes(), type=list[KeptFile])


def leaves(files: Sequence[KeptFile]) -> Iterator[KeptFile]:
    """The files themselves, out of their folders."""
    for file in files:
        yield from [file] if file.children is None else leaves(file.children)


def as_part(file: KeptFile, person: Person, age: int, store: Store) -> Part:
    return Part(person, _entry(file, store), file.name, file.stamp, age)


def _entry(file: KeptFile, store: Store) -> Entry:
    if file.unreadable:
        fail = partial(refuse, file.unreadable)
        return Entry(file.name, file.size, fail) if file.children is None else Entry(file.name, children=fail)
    if (children := file.children) is not None:
        return Entry(file.name, children=lambda: [_entry(child, store) for child in children])
    return (
        Entry(file.name, file.size, lambda: store.path(file.content).open("rb"))
        if file.content
        else Entry(file.name)
    )


@dataclass
class _Keeper:
    store: Store
    limit_mib: int
    entries_seen: int = 0

    def keep(self, entry: Entry, depth: int) -> KeptFile:
        try:
            if entry.children:
                return KeptFile(entry.name, children=self._inside(entry, depth))
            if entry.is_link:
                return KeptFile(entry.name)
            return KeptFile(entry.name, entry.size, self.store.keep(entry.read(self.limit_mib)))
        except Unreadable as error:
            return KeptFile(
                entry.name, entry.size, children=() if entry.children else None, unreadable=error.cause
            )

    def _inside(self, folder: Entry, depth: int) -> tuple[KeptFile, ...]:
        if depth > MOST_FOLDER_LEVELS:
            raise Unreadable(TOO_DEEP)
        assert folder.children
        children = folder.children()
        if max(self.entries_seen, len(children)) > MOST_ENTRIES:
            raise Unreadable(TOO_MANY)
        self.entries_seen += len(children)
        return tuple(self.keep(child, depth + 1) for child in children if not is_litter(child.name))
