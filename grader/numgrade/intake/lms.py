"""Whose file it is, from the names that Canvas, Moodle and Blackboard give the files in a download."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from numgrade.intake.entries import Entry
from numgrade.intake.names import split_name, without_copy_mark

_MOODLE = re.compile(r"(?P<name>.*?)(?:_(?P<id>\d+))?_assignsubmission_[a-z]+(?:_(?P<file>.*))?")
# The word before the time is "attempt" in English. The receipt has no file name of its own.
_BLACKBOARD = re.compile(r"(?P<head>.+?)_[^\W\d_]+_(?P<time>\d{4}(?:-\d\d){5})(?:_(?P<file>.+)|\.txt)")
_CANVAS = re.compile(
    r"(?:(?:LATE_)?(?P<anonymous>anon_[A-Za-z0-9]+)|(?P<name>[\w-]*?)(?:_LATE|_late)?_(?P<id>\d+))"
    r"_(?:(?P<attachment>\d+)_(?P<file>.+)|(?P<page>text\.html|link\.html))"
)


@dataclass(frozen=True, slots=True)
class Part:
    """A file or folder of one student, under the name that they gave it. A folder may have none."""

    student: str
    lms_id: str
    entry: Entry
    age: int = 0  # How many later attempts there are.


def lms_parts(entries: Sequence[Entry]) -> tuple[list[Part], list[Entry]]:
    """The entries that a learning management system named, and the others."""
    parts: list[Part] = []
    rest = list(entries)
    for pattern, read in ((_MOODLE, _moodle), (_BLACKBOARD, _blackboard), (_CANVAS, _canvas)):
        found = [(match, entry) for entry in rest if (match := pattern.fullmatch(entry.name))]
        # Canvas makes no folders, so "ada_2025_1_hw/" counts only beside its files, as an unpacked zip.
        if pattern is not _CANVAS or any(not entry.children for _, entry in found):
            parts += read(found)
            rest = [entry for entry in rest if not pattern.fullmatch(entry.name)]
    return parts, rest


def _moodle(found: list[tuple[re.Match[str], Entry]]) -> list[Part]:
    return [Part(m["name"], m["id"] or "", replace(entry, name=m["file"] or "")) for m, entry in found]


def _blackboard(found: list[tuple[re.Match[str], Entry]]) -> list[Part]:
    # The assignment's title and a user name may both hold underscores: the title is what all share.
    title = os.path.commonprefix([m["head"] for m, _ in found]).rfind("_") + 1
    times: dict[str, set[str]] = {}
    for m, _ in found:
        times.setdefault(m["head"], set()).add(m["time"])
    parts = []
    for m, entry in found:
        user, age = m["head"][title:], sum(time > m["time"] for time in times[m["head"]])
        parts.append(Part(user, user, replace(entry, name=m["file"] or "receipt.txt"), age))
    return parts


def _canvas(found: list[tuple[re.Match[str], Entry]]) -> list[Part]:
    parts = []
    copies: dict[object, int] = {}
    # Attachment ids rise with time, and a file that is uploaded again is renamed "ridge_qr-1.py".
    for m, entry in sorted(found, key=lambda pair: -int(pair[0]["attachment"] or 0)):
        student, name = m["anonymous"] or m["name"] or m["id"], m["file"] or m["page"]
        stem, kind = split_name(name)
        file = (student, m["id"], without_copy_mark(stem).casefold(), kind)
        copies[file] = copies.get(file, -1) + 1
        parts.append(Part(student, m["id"] or "", replace(entry, name=name), copies[file]))
    return parts
