"""Blackboard: its download of assignment files with their receipts, and its Grade Center."""

import io
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import datetime

from numgrade.intake.entries import Entry
from numgrade.intake.uploads import Part, by_attempt
from numgrade.lms.gradebook import Column, Gradebook, cells_at, has_decimal_comma
from numgrade.model.errors import Unreadable
from numgrade.model.people import Person, Stamp
from numgrade.render.spreadsheet import Sheet

# The word before the time is "attempt" in English. The receipt has no file name of its own.
_FILE = re.compile(r"(?P<head>.+?)_[^\W\d_]+_(?P<time>\d{4}(?:-\d\d){5})(?:_(?P<file>.+)|\.txt)")
_RECEIPT_USER = re.compile(r"[^\n]*\(([^()\n]+)\)[ \r]*(?:\n|$)")
_RECEIPT_FILE = re.compile(r"^\s*Original filename: *([^/\r\n]+)\r?\n\s*Filename: *([^\r\n]+)", re.M)
_RECEIPT_FIELDS = re.compile(r"^Submission Field:(.*)^Files:", re.M | re.S)
# "Quiz 3 [Total Pts: 10 Score] |664617". A calculated total says "up to 10".
_ASSIGNMENT = re.compile(
    r"(?P<title>[^|]*?)\s*(?:\[[^\[\]:：]*[:：]\s*(?P<maximum>[\d.,]*)(?P<kind>[^\[\]]*)\])?\s*\|(?P<id>\d+)"
)


def parts(entries: Sequence[Entry]) -> list[Part]:
    found = [(match, entry) for entry in entries if (match := _FILE.fullmatch(entry.name))]
    receipts = [(match["head"], _read(entry)) for match, entry in found if not match["file"]]
    # Blackboard rewrites unusual characters in a file's name, and the receipt has the original.
    originals = {new: old for _, receipt in receipts for old, new in _RECEIPT_FILE.findall(receipt)}
    users = _users({match["head"] for match, _ in found}, receipts)
    return by_attempt(
        Part(
            Person(users[match["head"]], "blackboard", users[match["head"]]),
            entry if match["file"] else _students_words(entry),
            originals.get(entry.name) or match["file"] or "receipt.txt",
            _stamp(match["time"]),
        )
        for match, entry in found
    )


def _read(receipt: Entry) -> str:
    with suppress(Unreadable):
        return receipt.read(1).decode(errors="replace")
    return ""


def _students_words(receipt: Entry) -> Entry:
    """Only what the student typed, which may be work. An empty field holds a stock sentence."""
    typed = _RECEIPT_FIELDS.search(_read(receipt))
    if not typed:
        return receipt
    content = re.sub(r"(?m)^(?:Comments:|There (?:is|are) no .*student.*)", "", typed[1]).encode()
    return Entry(receipt.name, len(content), lambda: io.BytesIO(content))


def _users(heads: set[str], receipts: list[tuple[str, str]]) -> dict[str, str]:
    """Each head is "<title>_<user>", and both may hold underscores. A receipt names the user."""
    titles = {head.removesuffix(user) for head, user in _named_users(receipts)}
    shared = os.path.commonprefix(list(heads))
    users = {}
    for head in heads:
        known = [title for title in titles if head.startswith(title)]
        users[head] = head[len(max(known, key=len)) if known else shared.rfind("_") + 1 :]
    return users


def _named_users(receipts: list[tuple[str, str]]) -> Iterator[tuple[str, str]]:
    for head, receipt in receipts:
        if (found := _RECEIPT_USER.match(receipt)) and head.endswith(f"_{found[1]}"):
            yield head, found[1]


def _stamp(time: str) -> Stamp:
    with suppress(ValueError):
        return Stamp.at(datetime.strptime(time, "%Y-%m-%d-%H-%M-%S"))
    return Stamp()


def gradebook(sheet: Sheet) -> Gradebook | None:
    found = {at: match for at, title in enumerate(sheet.header) if (match := _ASSIGNMENT.fullmatch(title))}
    names, users = sheet.find("last name", "first name"), sheet.find("username")
    if not users and found and min(found) > 2:  # In any language, it begins with these three.
        names, users = [0, 1], [2]
    if not users or not (found or names):
        return None
    columns = [
        Column(at, match["title"], match["maximum"] or "", match["id"])
        for at, match in found.items()
        if match["maximum"] != "" and (match["kind"] or "").strip().casefold() != "text"
    ]
    logins = users + sheet.find("student id")
    people = {
        n: Person(", ".join(cells_at(row, names)) or user, "blackboard", user, logins=cells_at(row, logins))
        for n, row in sheet.body.items()
        if (user := row[users[0]])
    }
    return Gradebook(
        "Blackboard",
        people,
        columns,
        'has no column like "Title [Total Pts: 10] |123". Download the assignment\'s column from Blackboard.',
        has_decimal_comma(sheet, columns),
        exempt=("EXEMPT",),
    )
