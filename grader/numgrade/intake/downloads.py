"""Who is in a class, and which files and folders are whose."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path

from numgrade.intake.archives import list_zip
from numgrade.intake.entries import Entry, list_folder
from numgrade.intake.names import (
    CODE,
    Kind,
    is_litter,
    is_set_aside,
    kind_of,
    named_for,
    split_name,
    without_exercises,
)
from numgrade.intake.uploads import Layout, Part, Upload
from numgrade.model.errors import Unreadable, UsageError
from numgrade.model.limits import Limits
from numgrade.model.messages import printable
from numgrade.model.people import Person, Stamp

_EXPECTED = "Give a folder with a folder per student, or a download from your LMS."
_CLASS_FOLDER = re.compile(r"submitted|submissions", re.I)
_PROJECT_FOLDER = re.compile(
    r"src|code|lib|data|docs?|tests?|notebooks|figures|images|plots|old|backup", re.I
)
_ASSIGNMENT_FOLDER = re.compile(
    r"(?:ps|pset|problem.?set|hw|homework|lab|week|assignment|sheet|exercise|ex|project|作[业業]|实验|實驗|第)"
    r"[ _-]?\d+(?:[\W_].*|[周週次].*)?",
    re.I,
)
_LIST = re.compile(r"\.(?:[ct]sv|xlsx?|ods|numbers|db|log|toml|ya?ml|xml|ini|cfg|sh)$|^readme\b", re.I)
_MOST_WRAPPERS = 5


@contextmanager
def open_class(
    path: Path, limits: Limits, exercises: Sequence[str] = (), layouts: Sequence[Layout] = ()
) -> Iterator[list[Upload]]:
    """The uploads in a folder or zip file. The names of `exercises` tell a class from one student's work."""
    download = _Download(exercises, layouts)
    with ExitStack() as opened:
        entries = _top_level(path, opened)
        if not _CLASS_FOLDER.fullmatch(path.resolve().name) or path.is_file():
            entries = download.unwrapped(entries, opened if path.is_dir() else None) or entries
        if problem := download.why_no_class(entries):
            raise UsageError(f"{path} {problem}. {_EXPECTED}")
        parts = download.parts(entries)
        if not parts:
            raise UsageError(f"{path} holds no submissions. {_EXPECTED}")
        yield _uploads(parts, limits)


@dataclass(frozen=True)
class _Download:
    exercises: Sequence[str]
    layouts: Sequence[Layout]
    # A layout may have much to read, and the same folder comes up several times.
    _named: dict[tuple[Entry, ...], tuple[list[Part], list[Entry]]] = field(default_factory=dict)

    def parts(self, entries: list[Entry]) -> list[Part]:
        parts, rest = self._named_by_lms(entries)
        if parts or not self._is_by_assignment(rest):
            return parts + [part for entry in rest for part in self._plain_parts(entry)]
        parts = []
        for assignment in filter(_is_holder, rest):
            named, others = self._named_by_lms(_inside(assignment))
            for part in named + [part for entry in others for part in self._plain_parts(entry)]:
                entry = replace(part.entry, name=f"{assignment.name}/{part.entry.name}")
                parts.append(replace(part, entry=entry, name=f"{assignment.name}/{part.name}".rstrip("/")))
        return parts + [part for entry in rest if not _is_holder(entry) for part in self._plain_parts(entry)]

    def unwrapped(self, entries: list[Entry], opened: ExitStack | None, depth: int = 0) -> list[Entry] | None:
        """The class that lies inside `entries`, if they only wrap one. A zip on disk is kept in `opened`."""
        folders = {entry.name: entry for entry in entries if entry.children}
        if "submitted" in folders and {"source", "release", "nbgrader_config.py"} & {e.name for e in entries}:
            return _inside(folders["submitted"])
        handed_in = [entry for entry in _handed_in(entries) if entry.children or _may_be_code(entry)]
        stems = set(map(_stem, handed_in))
        if len(stems) != 1 or depth == _MOST_WRAPPERS or self._named_by_lms(entries)[0]:
            return None
        wrapper = handed_in[0]  # A folder sorts before the zip that it came from.
        inside = _inside(wrapper)
        if opened and not wrapper.children and wrapper.name.lower().endswith(".zip"):
            with suppress(Unreadable, OSError):
                inside, opened = list_zip(opened.enter_context(wrapper.open())), None
        if wrapper.name == "submitted":
            return inside
        deeper = self.unwrapped(inside, opened, depth + 1)
        is_class = _CLASS_FOLDER.fullmatch(stems.pop()) or self._is_class(inside)
        return deeper or (inside if is_class or self._is_by_assignment(_handed_in(inside)) else None)

    def why_no_class(self, entries: list[Entry]) -> str | None:
        names = {entry.name for entry in entries}
        if {"exercises", "reference"} <= names:
            return "is a course, not a class"
        if {".numgrade", "results.json"} <= names:
            return "holds numgrade's results, not a class"
        parts, rest = self._named_by_lms(entries)
        loose, folders = list(filter(_is_code, rest)), list(filter(_is_holder, rest))
        if parts or not all(map(self._is_part_of_one_upload, folders)) or self._is_by_assignment(rest):
            return None
        is_one = (
            len(loose) == 1
            or any(map(self._is_part_of_one_upload, loose))
            or any(entry.name in self.exercises for entry in folders)
        )
        return "looks like one student's work" if is_one else None

    def _named_by_lms(self, entries: list[Entry]) -> tuple[list[Part], list[Entry]]:
        """The parts that a layout knows, and what else was handed in."""
        if (folder := tuple(entries)) not in self._named:
            parts: list[Part] = []
            for layout in self.layouts:
                parts += layout(entries)
                taken = {part.entry.name for part in parts}
                entries = [entry for entry in entries if entry.name not in taken]
            self._named[folder] = parts, _handed_in(entries)
        return self._named[folder]

    def _is_class(self, entries: list[Entry]) -> bool:
        parts, rest = self._named_by_lms(entries)
        students = {_stem(entry) for entry in rest if _is_holder(entry) and self._may_be_a_student(entry)}
        others = sum(_is_code(entry) or self._is_part_of_one_upload(entry) for entry in rest)
        return bool(parts) or len(students) > max(1, others)

    def _is_by_assignment(self, entries: list[Entry]) -> bool:
        """Whether it is "ps1/ada/", not "ada/ps1/". The folders' names tell, or else the work in them."""
        folders = list(filter(_is_holder, entries))
        if len(folders) < 2 or not all(folder.children for folder in folders):
            return False
        if all(_ASSIGNMENT_FOLDER.fullmatch(f.name) or f.name in self.exercises for f in folders):
            return any(self._is_class(_inside(folder)) for folder in folders)
        if not all(self._is_class(_inside(folder)) for folder in folders):
            return False
        # The same students come up in each assignment, and the same exercises do not.
        inner = [list(filter(_is_holder, _inside(folder))) for folder in folders]
        students = Counter(_stem(entry) for entries in inner for entry in entries)
        held = [Counter(name for entry in entries for name in self._exercises_in(entry)) for entries in inner]
        return (
            max(students.values(), default=0) > 1
            and all(max(counts.values(), default=0) > 1 for counts in held)
            and len({counts.most_common(1)[0][0] for counts in held}) == len(held)
        )

    def _exercises_in(self, folder: Entry) -> set[str]:
        return {name for entry in _inside(folder) for name in named_for(entry.name, self.exercises)}

    def _may_be_a_student(self, entry: Entry) -> bool:
        return not self._is_part_of_one_upload(entry) and not _ASSIGNMENT_FOLDER.fullmatch(_stem(entry))

    def _is_part_of_one_upload(self, entry: Entry) -> bool:
        stem = _stem(entry)
        return not without_exercises(stem, self.exercises) or bool(_PROJECT_FOLDER.fullmatch(stem))

    def _plain_parts(self, entry: Entry) -> list[Part]:
        if not entry.children:
            name = without_exercises(_stem(entry), self.exercises) or entry.name
            return [Part(Person(name), entry, entry.name)]
        person, inside = Person(entry.name), _inside(entry)
        # nbgrader writes the time of collection into each assignment's folder.
        stamps = [_collected_at(child) for child in inside]
        if not any(stamp.rank for stamp in stamps):
            return [Part(person, entry, "", _collected_at(entry))]
        return [
            Part(person, replace(child, name=f"{entry.name}/{child.name}"), child.name, stamp)
            for child, stamp in zip(inside, stamps)
        ]


def _top_level(path: Path, opened: ExitStack) -> list[Entry]:
    if not path.exists():
        raise UsageError(f"{path} does not exist. {_EXPECTED}")
    try:
        if path.is_dir():
            return list_folder(path)
        if path.is_file() and path.suffix.lower() == ".zip":
            return list_zip(opened.enter_context(path.open("rb")))
    except Unreadable as error:
        raise UsageError(f"{path} could not be read: {error.cause}.") from None
    except OSError as error:
        raise UsageError(f"{path} could not be read: {error.strerror}.") from None
    raise UsageError(f"{path} is neither a folder nor a zip file. {_EXPECTED}")


def _collected_at(folder: Entry) -> Stamp:
    for entry in _inside(folder):
        if entry.name == "timestamp.txt":
            with suppress(Unreadable, ValueError, OverflowError):
                # It may end in a zone's name, which is read once the assignment's zone is known.
                time = entry.read(1).decode().strip()
                return replace(Stamp.at(datetime.fromisoformat(time[:19])), time=time)
    return Stamp()


def _handed_in(entries: list[Entry]) -> list[Entry]:
    """Without litter and the instructor's lists and notes."""
    return [
        entry
        for entry in entries
        if not (is_litter(entry.name) or entry.name.startswith(".") or entry.name == "index.html")
        and not _is_list_or_note(entry)
    ]


def _inside(entry: Entry) -> list[Entry]:
    with suppress(Unreadable):
        return entry.children() if entry.children else []
    return []


def _is_list_or_note(entry: Entry) -> bool:
    if entry.children or entry.is_link:
        return False
    if _LIST.search(entry.name) or is_set_aside(entry.name):
        return True
    if kind_of(entry.name) in (Kind.TEXT, Kind.PROSE):
        with suppress(Unreadable):
            return not re.search(rb'\bdef \w+ *\(|\bclass \w+[(:]|"cell_type"|\0', entry.read(1))
    return False


def _stem(entry: Entry) -> str:
    return entry.name if entry.children or entry.is_link else split_name(entry.name)[0]


def _is_holder(entry: Entry) -> bool:
    return bool(entry.children) or kind_of(entry.name) is Kind.ARCHIVE


def _is_code(entry: Entry) -> bool:
    return not entry.children and kind_of(entry.name) in CODE


def _may_be_code(entry: Entry) -> bool:
    return entry.is_link or kind_of(entry.name) not in (Kind.DOCUMENT, Kind.IMAGE)


def _uploads(parts: list[Part], limits: Limits) -> list[Upload]:
    people: dict[tuple[str, ...], list[Part]] = {}
    for part in sorted(parts, key=lambda part: (part.person.name, part.person.lms_id)):
        person = part.person
        people.setdefault((person.system, person.lms_id) if person.lms_id else (person.name,), []).append(
            part
        )
    named = ((theirs[0].person, tuple(theirs)) for theirs in people.values())
    return [
        Upload(replace(who, name=printable(who.name) or who.lms_id or "_"), theirs, limits)
        for who, theirs in named
    ]
