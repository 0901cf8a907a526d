"""What one student handed in, as a download or a folder has it."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from numgrade.intake.entries import Entry, digest, list_folder
from numgrade.model.limits import Limits
from numgrade.model.people import Person, Stamp


@dataclass(frozen=True, slots=True)
class Part:
    """A file or folder of one student."""

    person: Person
    entry: Entry  # As the download names it.
    name: str = ""  # As the student named it. A folder may have none.
    stamp: Stamp = Stamp()
    age: int = 0  # How many later attempts there are.


# Picks out the entries that one learning management system has named.
Layout = Callable[[Sequence[Entry]], Iterable[Part]]


@dataclass(frozen=True, slots=True)
class Upload:
    """All that one student or group handed in, not yet read."""

    person: Person
    parts: tuple[Part, ...]
    limits: Limits

    def digest(self) -> str:
        """Of its bytes, as far as they can be read."""
        return digest([replace(part.entry, name=part.name) for part in self.parts], self.limits.archive_mib)


def upload_in(folder: Path, name: str, limits: Limits) -> Upload:
    """For a host that has one student's files in a folder."""
    whole = Part(Person(name), Entry("", children=partial(list_folder, folder)))
    return Upload(whole.person, (whole,), limits)


def by_attempt(parts: Iterable[Part]) -> list[Part]:
    """`parts` with the ages that their stamps give. Where one of a person's has no stamp, none is older."""
    parts = list(parts)
    ranks: dict[str, set[int]] = {}
    for part in parts:
        ranks.setdefault(part.person.lms_id, set()).add(part.stamp.rank)
    return [
        replace(part, age=sum(rank > part.stamp.rank for rank in theirs)) if 0 not in theirs else part
        for part in parts
        for theirs in [ranks[part.person.lms_id]]
    ]
