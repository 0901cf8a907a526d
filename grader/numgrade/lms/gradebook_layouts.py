"""Where the people, the grade and its maximum are in Canvas's gradebook and in Moodle's worksheet."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from numgrade.intake.names import named_for
from numgrade.model.errors import UsageError

_NUMBER = re.compile(r"\d+(?:[.,\s]\d{3})*?(?:[.,]\d+)?")
_ASSIGNMENT = re.compile(r"(?P<title>.*?)\s*\((?P<id>\d+)\)", re.S)
_PARTICIPANT = re.compile(r"(?P<word>\D+?)\s*(?P<id>\d+)")
_CANVAS_LOGINS = ("id", "sis user id", "sis login id", "integration id")

# A row's place in the file, and its cells, trimmed and as many as the header has.
_Rows = dict[int, list[str]]


@dataclass(frozen=True)
class Person:
    row: int
    name: str
    lms_id: str
    logins: tuple[str, ...]  # With student numbers and e-mail addresses.
    maximum: float | None


@dataclass(frozen=True)
class Layout:
    column: int
    title: str
    people: list[Person]
    decimal_comma: bool


def find_layout(file: Path, table: list[list[str]], column: str | None, exercises: Collection[str]) -> Layout:
    rows = {n: [cell.strip() for cell in row] for n, row in enumerate(table) if "".join(row).strip()}
    top = next((n for n, row in rows.items() if sum(map(bool, row)) >= 3), None)
    if top is not None:
        header = rows[top]
        body = {n: row + [""] * (len(header) - len(row)) for n, row in rows.items() if n > top}
        keys = {_key(title) for title in header}
        if "id" in keys and keys & {"student", "lastname"}:
            return _canvas(file, header, body, column, exercises)
        identifier, participants = _participants(header, body)
        if len(participants) > len(body) / 2:
            return _moodle(file, header, participants, column, identifier)
    raise UsageError(
        f"{file} is neither Canvas's gradebook (columns Student and ID) nor Moodle's grading worksheet "
        '(a column of "Participant N"). Give the CSV file as it was downloaded.'
    )


def _canvas(
    file: Path, header: list[str], body: _Rows, column: str | None, exercises: Collection[str]
) -> Layout:
    index = {_key(title): n for n, title in reversed(list(enumerate(header)))}
    names = [index[key] for key in ("student", "lastname", "firstname") if key in index]
    possible = next((row for row in body.values() if _key(row[names[0]]) == "points possible"), None)
    if possible is None:
        raise UsageError(f'{file} has no "Points Possible" row. Export the gradebook from Canvas again.')
    at = _canvas_column(file, header, possible, column, exercises)
    maximum = _maximum(file, possible[at])
    people = [
        Person(n, name, row[index["id"]], tuple(row[index[k]] for k in _CANVAS_LOGINS if k in index), maximum)
        for n, row in body.items()
        if row is not possible and (name := ", ".join(row[i] for i in names if row[i]) or row[index["id"]])
    ]
    numbers = [cell for row in body.values() for cell in row[index.get("section", at - 1) + 1 :]]
    return Layout(at, header[at], people, _has_decimal_comma([possible[at], *numbers]))


def _canvas_column(
    file: Path, header: list[str], possible: list[str], column: str | None, exercises: Collection[str]
) -> int:
    # Totals such as "Current Score (2026)" are marked "(read only)", in the instructor's language.
    assignments = {
        n: found
        for n, title in enumerate(header)
        if (found := _ASSIGNMENT.fullmatch(title)) and not possible[n].startswith(("(", "（"))
    }
    if not assignments:
        raise UsageError(f'{file} has no column like "Title (123)". Publish the assignment and export again.')
    if column is not None:
        chosen = [n for n, m in assignments.items() if _key(column) in map(_key, (m[0], m["title"], m["id"]))]
    elif len(assignments) > 1:
        chosen = [n for n, m in assignments.items() if named_for(m["title"], exercises) == set(exercises)]
    else:
        chosen = list(assignments)
    if len(chosen) != 1:
        problem = "has several assignments" if chosen or column is None else f'has no assignment "{column}"'
        titles = ", ".join(f'"{found[0]}"' for found in assignments.values())
        raise UsageError(f"{file} {problem}. Give --column with one of: {titles}.")
    return chosen[0]


def _participants(header: list[str], body: _Rows) -> tuple[int, _Rows]:
    """The column of "Participant 12", which Moodle translates but always puts first, and its rows."""
    keys = list(map(_key, header))
    at = keys.index("identifier") if "identifier" in keys else next(n for n, key in enumerate(header) if key)
    by_word: dict[str, _Rows] = {}
    for n, row in body.items():
        if found := _PARTICIPANT.fullmatch(row[at]):
            by_word.setdefault(found["word"].casefold(), {})[n] = row
    return at, max(by_word.values(), key=len, default={})


def _moodle(file: Path, header: list[str], body: _Rows, column: str | None, identifier: int) -> Layout:
    keys = list(map(_key, header))
    if {"grade", "maximum grade"} <= set(keys):
        at, limit = keys.index("grade"), keys.index("maximum grade")
    else:
        limits = [n for n in range(identifier + 2, len(header)) if _is_maximum_column(body, n)]
        if not limits:
            raise UsageError(
                f"{file} has no column of grades followed by their maximum. "
                "Grade the assignment by points, not on a scale, and download the worksheet again."
            )
        at, limit = limits[0] - 1, limits[0]
    if column is not None and _key(column) != keys[at]:
        raise UsageError(f'Moodle reads grades from the column "{header[at]}" alone. Leave out --column.')
    name = keys.index("full name") if "full name" in keys else identifier + 1
    people = [
        Person(
            n,
            # With anonymous marking there are no names, and the next column is the same for many.
            row[name] if name < at - 1 or "full name" in keys else row[identifier],
            re.sub(r"\D", "", row[identifier]),
            tuple(row[identifier + 1 : at]),
            _maximum(file, row[limit]),
        )
        for n, row in body.items()
    ]
    numbers = [row[n] for n in (limit, at) for row in body.values()]
    return Layout(at, header[at], people, _has_decimal_comma(numbers))


def _is_maximum_column(body: _Rows, at: int) -> bool:
    """One number all the way down, after the grades and before a column of words."""
    return len({row[at] for row in body.values()}) == 1 and all(
        _NUMBER.fullmatch(row[at])
        and (not row[at - 1] or _NUMBER.match(row[at - 1]))
        and re.fullmatch(r"\D+", "".join(row[at + 1 : at + 2]))
        for row in body.values()
    )


def _maximum(file: Path, cell: str) -> float | None:
    """None for an assignment that is worth no points."""
    if not cell:
        return None
    if not _NUMBER.fullmatch(cell) or re.fullmatch(r"[1-9][.,]\d{3}", cell):
        raise UsageError(f'{file} gives the maximum grade as "{cell}". Write a plain number, such as 100.')
    # The last separator is the decimal one, as Canvas itself reads it.
    whole, _, fraction = re.sub(r"\s", "", cell).replace(",", ".").rpartition(".")
    return float(f"{whole.replace('.', '')}.{fraction}" if whole else fraction) or None


def _has_decimal_comma(cells: list[str]) -> bool:
    marks = (re.fullmatch(r"[\d.,\s]*\d([.,])\d+", cell) for cell in cells)
    return next((mark[1] == "," for mark in marks if mark), False)


def _key(title: str) -> str:
    return " ".join(title.replace("_", " ").casefold().split())
