"""Brightspace (D2L): its download of an assignment's submissions, and its export of grades."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from functools import cache

from numgrade.intake.entries import Entry
from numgrade.intake.uploads import Part, by_attempt
from numgrade.lms.gradebook import Column, Gradebook, cells_at, has_decimal_comma
from numgrade.model.errors import UsageError
from numgrade.model.people import Person, Stamp
from numgrade.render.spreadsheet import Sheet

_NO_DASH = r"(?:(?! - ).)"
# Some sites write "<number> - <name>- <date>".
_FILE = re.compile(
    rf"(?P<id>\d+)-\d+ - (?P<name>.+?) ?- (?P<date>(?:(?!- ).)*?(?<!\d)20\d\d\D{_NO_DASH}*)(?: - (?P<file>.+))?"
)
_STUDENT_NUMBER = re.compile(r"\b[A-Za-z]{0,3}\d{5,}\b")
# The time comes last, and has lost its colon: "May 14, 2020 1129 PM", "2026年9月24日 下午 926".
_CLOCK = re.compile(r"(?P<day>.*\D)(?P<hour>\d\d?)(?: ?[h:._] ?)?(?P<minute>\d\d)\D*")
_MORNING = re.compile(r"(?<![a-z])a\.? ?m\b|上午|午前|오전", re.I)
_AFTERNOON = re.compile(r"(?<![a-z])p\.? ?m\b|下午|午後|오후", re.I)
_LANGUAGES = ("en", "fr", "es", "pt", "nl", "de", "sv", "da", "nb", "tr")
_ITEM = re.compile(
    r"(?P<title>.*?) Points Grade\s*(?:<[^>]*?(?:MaxPoints:(?P<maximum>[\d.,]+)[^>]*)?>)?", re.I
)


def parts(entries: Sequence[Entry]) -> list[Part]:
    found = [(match, entry) for entry in entries if (match := _FILE.fullmatch(entry.name))]
    return by_attempt(Part(_person(m), entry, m["file"] or "", _stamp(m["date"])) for m, entry in found)


def _person(found: re.Match[str]) -> Person:
    """Some sites add the student number to the name."""
    name = _STUDENT_NUMBER.sub("", found["name"]).replace("()", "").strip(" -_,") or found["name"]
    return Person(name, "brightspace", found["id"], logins=tuple(_STUDENT_NUMBER.findall(found["name"])))


def _stamp(date: str) -> Stamp:
    """Empty for a date that could be read in two ways, such as 03-04-2026."""
    if not (clock := _CLOCK.fullmatch(date)):
        return Stamp()
    hour, numbers = int(clock["hour"]), list(map(int, re.findall(r"\d+", clock["day"])))
    if _MORNING.search(date) or _AFTERNOON.search(date):
        hour = hour % 12 + 12 * bool(_AFTERNOON.search(date))
    with suppress(ValueError, OverflowError):
        if len(numbers) == 2:
            day, year = sorted(numbers)
            month = _month(clock["day"])
        else:
            year, month, day = numbers
        if year >= 2000:
            return Stamp.at(datetime(year, month, day, hour, int(clock["minute"])))
    return Stamp()


def _month(date: str) -> int:
    words = re.findall(r"[^\W\d_]{3,}", date.casefold())
    for language in _LANGUAGES:
        months = {n for n, name in _month_names(language).items() if name.startswith(tuple(words))}
        if len(months) == 1:
            return months.pop()
    return 0


@cache
def _month_names(language: str) -> dict[int, str]:
    from babel.dates import get_month_names

    return {n: name.casefold() for n, name in get_month_names("wide", locale=language).items()}


def gradebook(sheet: Sheet) -> Gradebook | None:
    ids, end = (
        sheet.find("orgdefinedid", "org defined id", "username"),
        sheet.find("end-of-line indicator", "end of line indicator"),
    )
    if not end:
        return None
    if not ids:
        raise UsageError(f"{sheet.file} has neither OrgDefinedId nor Username. Export it with a key field.")
    columns = [
        Column(at, found["title"], found["maximum"] or "")
        for at, title in enumerate(sheet.header)
        if (found := _ITEM.fullmatch(title))
    ]
    names, people = sheet.find("last name", "first name"), {}
    for n, row in sheet.body.items():
        # The id in a download is neither of these keys, so they are only logins.
        if logins := tuple(cell.removeprefix("#") for cell in cells_at(row, ids + sheet.find("email"))):
            people[n] = Person(", ".join(cells_at(row, names)) or logins[0], "brightspace", logins=logins)
    return Gradebook(
        "Brightspace",
        people,
        columns,
        'has no column like "Title Points Grade". Export it with the points grade of a numeric item.',
        has_decimal_comma(sheet, columns),
        capped=True,
        identifying=(*ids, *end),
    )
