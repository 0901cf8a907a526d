"""Who is in a class, and which files and folders are whose."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from numgrade.intake.archives import list_zip
from numgrade.intake.entries import Entry, Unreadable, list_folder
from numgrade.intake.lms import Part, lms_parts
from numgrade.intake.names import Kind, is_litter, kind_of, split_name, without_exercises
from numgrade.model.errors import UsageError
from numgrade.model.limits import Limits
from numgrade.model.messages import printable

_EXPECTED = "Give a folder with a folder per student, or a Canvas, Moodle or Blackboard download."
_CLASS_FOLDER = re.compile(r"submitted|submissions", re.I)
_PROJECT_FOLDER = re.compile(
    r"src|code|lib|data|docs?|tests?|notebooks|figures|images|plots|old|backup", re.I
)
_LIST_OR_NOTE = re.compile(r"\.(?:[ct]sv|xlsx?|ods|numbers|db|md|log|json|toml|ya?ml|xml|ini|cfg|sh)$", re.I)
_MOST_WRAPPERS = 5


@dataclass(frozen=True, slots=True)
class Upload:
    """All that one student handed in, not yet read."""

    student: str
    lms_id: str
    parts: tuple[Part, ...]
    limits: Limits


@contextmanager
def open_class(path: Path, limits: Limits, exercises: Sequence[str] = ()) -> Iterator[list[Upload]]:
    """The uploads in a folder or zip file. The names of `exercises` tell a class from one student's work."""
    with ExitStack() as opened:
        entries = _top_level(path, opened)
        if not _CLASS_FOLDER.fullmatch(path.resolve().name) or path.is_file():
            entries = _unwrapped(entries, exercises, opened if path.is_dir() else None) or entries
        _refuse_what_is_no_class(path, entries, exercises)
        parts, rest = lms_parts(entries)
        parts += [_plain_part(entry, exercises) for entry in _handed_in(rest)]
        if not parts:
            raise UsageError(f"{path} holds no submissions. {_EXPECTED}")
        yield _uploads(parts, limits)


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


def _unwrapped(
    entries: list[Entry], exercises: Sequence[str], opened: ExitStack | None, depth: int = 0
) -> list[Entry] | None:
    """The class that lies inside `entries`, if they only wrap one. A zip on disk is kept in `opened`."""
    folders = {entry.name: entry for entry in entries if entry.children}
    if "submitted" in folders and {"source", "release", "nbgrader_config.py"} & {e.name for e in entries}:
        return _inside(folders["submitted"])
    handed_in = [entry for entry in _handed_in(entries) if entry.children or _may_be_code(entry)]
    stems = set(map(_stem, handed_in))
    if len(stems) != 1 or depth == _MOST_WRAPPERS or lms_parts(handed_in)[0]:
        return None
    wrapper = handed_in[0]  # A folder sorts before the zip that it came from.
    inside = _inside(wrapper)
    if opened and not wrapper.children and wrapper.name.lower().endswith(".zip"):
        with suppress(Unreadable, OSError):
            inside, opened = list_zip(opened.enter_context(wrapper.open())), None
    if wrapper.name == "submitted":
        return inside
    deeper = _unwrapped(inside, exercises, opened, depth + 1)
    is_class = _CLASS_FOLDER.fullmatch(stems.pop()) or _looks_like_a_class(inside, exercises)
    return deeper or (inside if is_class else None)


def _looks_like_a_class(entries: list[Entry], exercises: Sequence[str]) -> bool:
    parts, rest = lms_parts(entries)
    rest = _handed_in(rest)
    holders = [entry for entry in rest if _is_holder(entry)]
    students = {_stem(entry) for entry in holders if not _is_part_of_one_upload(entry, exercises)}
    others = sum(_is_code(entry) or _is_part_of_one_upload(entry, exercises) for entry in rest)
    return bool(parts) or len(students) > max(1, others)


def _refuse_what_is_no_class(path: Path, entries: list[Entry], exercises: Sequence[str]) -> None:
    names = {entry.name for entry in entries}
    if {"exercises", "reference"} <= names:
        raise UsageError(f"{path} is a course, not a class. {_EXPECTED}")
    if {".numgrade", "results.json"} <= names:
        raise UsageError(f"{path} holds numgrade's results, not a class. {_EXPECTED}")
    if lms_parts(entries)[0]:
        return
    loose = [entry for entry in _handed_in(entries) if _is_code(entry)]
    folders = [entry for entry in _handed_in(entries) if _is_holder(entry)]
    if all(_is_part_of_one_upload(entry, exercises) for entry in folders) and (
        len(loose) == 1
        or any(_is_part_of_one_upload(entry, exercises) for entry in loose)
        or any(entry.name in exercises for entry in folders)
    ):
        raise UsageError(f"{path} looks like one student's work. {_EXPECTED}")


def _is_part_of_one_upload(entry: Entry, exercises: Sequence[str]) -> bool:
    stem = _stem(entry)
    return not without_exercises(stem, exercises) or bool(_PROJECT_FOLDER.fullmatch(stem))


def _handed_in(entries: list[Entry]) -> list[Entry]:
    """Without litter and the instructor's lists and notes."""
    return [
        entry
        for entry in entries
        if not is_litter(entry.name) and entry.name != "index.html" and not _is_list_or_note(entry)
    ]


def _inside(entry: Entry) -> list[Entry]:
    with suppress(Unreadable):
        return entry.children() if entry.children else []
    return []


def _is_list_or_note(entry: Entry) -> bool:
    if entry.children or entry.is_link:
        return False
    if kind_of(entry.name) is Kind.TEXT:
        with suppress(Unreadable):
            return b"def " not in entry.read(1)
    return bool(_LIST_OR_NOTE.search(entry.name))


def _stem(entry: Entry) -> str:
    return entry.name if entry.children or entry.is_link else split_name(entry.name)[0]


def _is_holder(entry: Entry) -> bool:
    return bool(entry.children) or kind_of(entry.name) is Kind.ARCHIVE


def _is_code(entry: Entry) -> bool:
    return not entry.children and kind_of(entry.name) in (Kind.NOTEBOOK, Kind.SCRIPT)


def _may_be_code(entry: Entry) -> bool:
    return entry.is_link or kind_of(entry.name) not in (Kind.DOCUMENT, Kind.IMAGE)


def _plain_part(entry: Entry, exercises: Sequence[str]) -> Part:
    if entry.children:
        return Part(entry.name, "", replace(entry, name=""))
    return Part(without_exercises(_stem(entry), exercises) or entry.name, "", entry)


def _uploads(parts: list[Part], limits: Limits) -> list[Upload]:
    people: dict[tuple[str, str], list[Part]] = {}
    for part in parts:
        people.setdefault((part.student, part.lms_id), []).append(part)
    namesakes = Counter(name for name, _ in people)
    uploads: dict[str, Upload] = {}
    for (name, lms_id), theirs in sorted(people.items()):
        label = f"{name} ({lms_id})" if lms_id and namesakes[name] > 1 else name or lms_id
        label = printable(label) or "_"
        while label in uploads:
            label += "_"
        uploads[label] = Upload(label, lms_id, tuple(theirs), limits)
    return list(uploads.values())
