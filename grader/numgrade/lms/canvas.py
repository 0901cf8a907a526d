"""Canvas: its downloads of assignments and quizzes, its gradebook and list of groups, and its re-upload."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath

from numgrade.grading.records import HandIn
from numgrade.intake.entries import Entry
from numgrade.intake.names import split_name, without_copy_marks
from numgrade.intake.uploads import Part
from numgrade.lms.gradebook import Column, Gradebook, cells_at, has_decimal_comma
from numgrade.model.errors import UsageError
from numgrade.model.people import Person, Stamp
from numgrade.render.spreadsheet import Sheet

# Canvas keeps the combining marks of a name, which Python's \w leaves out.
_NAME = r"(?P<name>[-\w\x80-\U0010ffff]*?)"
_UPLOAD = r"(?P<attachment>[0-9]+)_(?P<file>.+)"
_SUBMISSION = rf"_(?:{_UPLOAD}|(?P<page>text\.html|link\.html))"
_ANONYMOUS = re.compile(rf"(?P<late>LATE_)?(?P<name>anon_[A-Za-z0-9]+){_SUBMISSION}")
_FILES = (
    re.compile(rf"{_NAME}(?P<id>[0-9]+)_question_(?P<question>[0-9]+)_{_UPLOAD}"),
    re.compile(rf"{_NAME}(?P<late>_LATE|_late)?_(?P<id>[0-9]+){_SUBMISSION}"),
)
_ASSIGNMENT = re.compile(r"(?P<title>.*?)\s*[(（](?P<id>\d+)[)）]", re.S)


def parts(entries: Sequence[Entry]) -> Iterator[Part]:
    found = [(fields, entry) for entry in entries if (fields := _fields(entry.name))]
    # Canvas makes no folders, so "ada_2025_1_hw/" counts only beside its files, as an unpacked zip.
    if all(entry.children for _, entry in found):
        return
    copies: Counter[object] = Counter()
    # Attachment ids rise with time, and a file that is uploaded again is renamed "ridge_qr-1.py".
    for fields, entry in sorted(found, key=lambda pair: -int(pair[0].get("attachment", 0))):
        lms_id, attachment = fields.get("id", ""), fields.get("attachment", "")
        person = Person(fields.get("name", "").strip("_") or lms_id, "canvas", lms_id)
        name = fields.get("file") or fields["page"]
        if "question" in fields:  # A quiz does not say what was late, and takes no feedback.
            stamp = Stamp(rank=int(attachment))
        else:
            stamp = Stamp("", int(attachment or 0), "late" in fields, attachment, name)
        stem, kind = split_name(name)
        file = (lms_id or person.name, fields.get("question"), without_copy_marks(stem).casefold(), kind)
        yield Part(person, entry, name, stamp, copies[file])
        copies[file] += 1


def _fields(name: str) -> dict[str, str]:
    found = [match for pattern in _FILES if (match := pattern.fullmatch(name))]
    # The student's own file name may fit another pattern, but further along.
    first = _ANONYMOUS.fullmatch(name) or min(found, key=lambda match: match.end("name"), default=None)
    return {field: text for field, text in first.groupdict().items() if text} if first else {}


def gradebook(sheet: Sheet) -> Gradebook | None:
    if not (sheet.find("id") and sheet.find("student", "lastname")):
        return None
    names = sheet.find("student", "lastname", "firstname")
    logins = sheet.find("id", "sis user id", "sis login id", "integration id")
    possible = next(
        (row for row in sheet.body.values() if row[names[0]].casefold() == "points possible"), None
    )
    if possible is None:
        raise UsageError(
            f'{sheet.file} has no "Points Possible" row. Export the gradebook from Canvas again.'
        )
    # Totals such as "Current Score (2026)" are marked "(read only)", in the instructor's language.
    columns = [
        Column(at, found["title"], possible[at], found["id"])
        for at, title in enumerate(sheet.header)
        if (found := _ASSIGNMENT.fullmatch(title)) and not possible[at].startswith(("(", "（"))
    ]
    # A spreadsheet may have written the id 101 as 101.0.
    people = {
        n: Person(name, "canvas", row[logins[0]].removesuffix(".0"), logins=cells_at(row, logins))
        for n, row in sheet.body.items()
        if row is not possible and (name := ", ".join(cells_at(row, names)) or row[logins[0]])
    }
    return Gradebook(
        "Canvas",
        people,
        columns,
        'has no column like "Title (123)". Publish the assignment and export again.',
        has_decimal_comma(sheet, columns),
        exempt=("EX", "N/A"),
        excuse="EX",
        # Canvas imports every column, and so would offer old grades in place of newer ones.
        identifying=(*names, *logins, *sheet.find("section", "root account")),
        feedback_name=_feedback_name,
    )


def _feedback_name(row: Person, latest: HandIn, rows: object) -> str:
    """Canvas reads the first two numbers: a user, and a file of their current submission.

    It shows the feedback under that file's name, so the ending must be the same.
    """
    stamp, ending = latest.stamp, PurePosixPath(latest.stamp.file).suffix
    return stamp.attachment and f"student_{latest.person.lms_id}_{stamp.attachment}_feedback{ending}"


def is_test_student(person: Person) -> bool:
    """The account behind Student View, which has a row like anyone else."""
    return person.system == "canvas" and person.name in ("Student, Test", "Test Student")


def group_members(sheet: Sheet) -> list[Person]:
    """From the CSV file of a group set. The gradebook does not say who is in which group."""
    columns, logins = sheet.find("name", "canvas user id", "group name"), sheet.find("user id", "login id")
    if len(columns) < 3:
        return []
    name, lms_id, group = columns
    return [
        Person(row[name], "canvas", row[lms_id], logins=cells_at(row, logins), groups=cells_at(row, [group]))
        for row in sheet.body.values()
    ]
