"""Moodle: its download of all submissions, its grading worksheet in any language, and its feedback files."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence

from numgrade.grading.records import HandIn
from numgrade.intake.entries import Entry
from numgrade.intake.uploads import Part
from numgrade.lms.gradebook import NUMBER, Column, Gradebook, cells_at, has_decimal_comma
from numgrade.marks.matching import joined
from numgrade.model.people import Person
from numgrade.render.spreadsheet import Sheet

_FILE = re.compile(r"(?P<name>.*?)(?:_(?P<id>\d+)|_)?_assignsubmission_[a-z]+(?:_(?P<file>.*))?")
_PARTICIPANT = re.compile(r"(?P<word>[^\W\d]\D*?)\s*(?P<id>\d+)")
# The status of a draft, such as "Draft (not submitted)", in the commonest languages.
_DRAFT = re.compile(
    r"(?:draft|entwurf|brouillon|borrador|bozza|rascunho|concept|草稿|下書き|초안)\s*[(（]", re.I
)

_Rows = dict[int, list[str]]


def parts(entries: Sequence[Entry]) -> Iterator[Part]:
    """With no stamps: the names hold no time, and the dates of files change as they are copied."""
    for entry in entries:
        if found := _FILE.fullmatch(entry.name):
            # Only the default group has no number. Other groups look just like students.
            person = Person(found["name"], "moodle", found["id"] or "", group=not found["id"])
            yield Part(person, entry, found["file"] or "")


def gradebook(sheet: Sheet) -> Gradebook | None:
    # Moodle translates "Participant 12", but always puts it first.
    identifier = (sheet.find("identifier") or [at for at, title in enumerate(sheet.header) if title] or [0])[
        0
    ]
    rows = _participants(sheet, identifier)
    if len(rows) <= len(sheet.body) / 2 or len(sheet.header) < 3:
        return None
    grade, limit = _grade_and_maximum(sheet, rows, identifier) or (len(sheet.header), None)
    maximum = next((row[limit] for row in rows.values() if limit is not None and row[limit]), "")
    columns = [] if limit is None else [Column(grade, sheet.header[grade], maximum)]
    changeable = sheet.find("grade can be changed")
    return Gradebook(
        "Moodle",
        _people(sheet, rows, identifier, grade),
        columns,
        "has no column of grades followed by their maximum. "
        "Grade the assignment by points, not on a scale, and download the worksheet again.",
        has_decimal_comma(sheet, columns),
        capped=True,
        verbatim=tuple(
            sheet.find("feedback comments") if sheet.find("identifier") else [len(sheet.header) - 1]
        ),
        feedback_name=_feedback_name,
        locked=frozenset(n for n, row in rows.items() if cells_at(row, changeable) == ("No",)),
    )


def _feedback_name(row: Person, latest: HandIn, rows: Collection[Person]) -> str:
    """Moodle reads only the number. What precedes it may hold no underscore.

    For group work, newer releases take it for a group's and older ones for a participant's. So a group gets a
    page only if no participant has its number.
    """
    if joined(latest.person.name) not in map(joined, row.groups):
        return f"Participant_{row.lms_id}_assignsubmission_file/feedback.html"
    number = latest.person.lms_id
    is_safe = number and latest.person.system == "moodle" and all(other.lms_id != number for other in rows)
    return f"Group_{number}_assignsubmission_file/feedback.html" if is_safe else ""


def _days_late(status: str) -> int | None:
    """Each day begun, from a status such as "Submitted for grading - 1 day 3 hours late". Only English is read."""
    if not status.casefold().startswith("submitted"):
        return None
    late = re.search(r"(?:^| - )((?:\d+ \w+ )+)late\b", status, re.I)
    spans = {
        unit.casefold(): int(n)
        for n, unit in re.findall(r"(\d+) (year|day|hour|min)", late[1] if late else "", re.I)
    }
    return 365 * spans.get("year", 0) + spans.get("day", 0) + 1 if spans else 0


def _participants(sheet: Sheet, identifier: int) -> _Rows:
    by_word: dict[str, _Rows] = {}
    for n, row in sheet.body.items():
        if found := _PARTICIPANT.fullmatch(row[identifier]):
            by_word.setdefault(found["word"].casefold(), {})[n] = row
    return max(by_word.values(), key=len, default={})


def _people(sheet: Sheet, rows: _Rows, identifier: int, grade: int) -> dict[int, Person]:
    in_english = bool(sheet.find("identifier") and sheet.find("grade"))
    # With anonymous marking there are no names, and the next column is the same for many.
    names = sheet.find("full name") or ([] if in_english or identifier + 2 >= grade else [identifier + 1])
    between = [at for at in range(grade) if at not in (identifier, *names)]
    # In another language the group is in one of these columns, and only a group's name will match.
    groups = sheet.find("group") if in_english else between
    uses = Counter(cell for row in rows.values() for cell in set(cells_at(row, between)))
    people = {}
    for n, row in rows.items():
        word, number = _PARTICIPANT.findall(row[identifier])[0]
        logins = tuple(cell for cell in cells_at(row, between) if uses[cell] == 1)
        name = "".join(cells_at(row, names)) or f"{word} {number}"
        draft = any(map(_DRAFT.match, cells_at(row, between)))
        late = _days_late("".join(cells_at(row, sheet.find("status"))))
        teams = cells_at(row, groups)
        people[n] = Person(name, "moodle", number, logins=logins, groups=teams, draft=draft, days_late=late)
    return people


def _grade_and_maximum(sheet: Sheet, rows: _Rows, identifier: int) -> tuple[int, int] | None:
    if len(named := sheet.find("grade", "maximum grade")) == 2:
        return named[0], named[1]
    limits = (at for at in range(identifier + 2, len(sheet.header)) if _is_maximum_column(rows, at))
    return next(((at - 1, at) for at in limits), None)


def _is_maximum_column(rows: _Rows, at: int) -> bool:
    """One number all the way down, after the grades and before a column of words."""
    return len({row[at] for row in rows.values()}) == 1 and all(
        NUMBER.fullmatch(row[at])
        and (not row[at - 1] or NUMBER.match(row[at - 1]))
        and re.fullmatch(r"\D+", "".join(row[at + 1 : at + 2]))
        for row in rows.values()
    )
