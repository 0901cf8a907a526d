"""What the gradebooks of all systems have in common: people in rows, and assignments in columns."""

import re
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from numgrade.intake.names import named_for
from numgrade.model.errors import UsageError
from numgrade.model.people import Person, Stamp
from numgrade.render.spreadsheet import Table, read_table

NUMBER = re.compile(r"\d+(?:[.,\s]\d{3})*?(?:[.,]\d+)?")


@dataclass(frozen=True)
class Sheet:
    """A table's header and the rows below it, by their place in the file. Cells are trimmed."""

    file: Path
    table: Table
    top: int
    header: list[str]
    body: dict[int, list[str]]  # No row is empty, or shorter than the header.

    def find(self, *titles: str) -> list[int]:
        """The columns with these titles, which are in lower case, in the order of the titles."""
        keys = list(map(_key, self.header))
        return [keys.index(title) for title in titles if title in keys]


@dataclass(frozen=True)
class Column:
    at: int
    title: str
    maximum: str  # As the file gives it.
    lms_id: str = ""


@dataclass(frozen=True)
class Gradebook:
    system: str  # As people call it.
    people: dict[int, Person]  # By row.
    columns: list[Column]  # Those that take a grade.
    without_column: str  # What to say if there is none.
    decimal_comma: bool
    exempt: tuple[str, ...] = ()  # Cells that mean that the student need not do the assignment.
    excuse: str = ""  # What the import takes as an excusal.
    capped: bool = False  # The import does not take a grade above the maximum.
    locked: frozenset[int] = frozenset()  # Rows that the import skips.
    identifying: tuple[int, ...] = ()  # If any, the import wants only these columns around the grade's.
    # Given a row and who handed in what for it: the name of their feedback in a zip, or "" if it can have none.
    feedback_name: Callable[[Person, Sequence[tuple[Person, Stamp]]], str] | None = None


def read_sheet(file: Path) -> Sheet:
    table = read_table(file)
    rows = {n: [cell.strip() for cell in row] for n, row in enumerate(table.rows) if "".join(row).strip()}
    widths = {n: sum(map(bool, row)) for n, row in rows.items()}
    # People put a title or a note above the header.
    top = next((n for n, width in widths.items() if width >= 3), min(rows, default=0))
    header = rows.get(top, [])
    body = {n: row + [""] * (len(header) - len(row)) for n, row in rows.items() if n > top}
    return Sheet(file, table, top, header, body)


def choose_column(sheet: Sheet, book: Gradebook, wanted: str | None, exercises: Collection[str]) -> Column:
    chosen = book.columns
    if not chosen:
        raise UsageError(f"{sheet.file} {book.without_column}")
    if wanted is not None:
        chosen = [c for c in chosen if _key(wanted) in map(_key, (sheet.header[c.at], c.title, c.lms_id))]
    elif len(chosen) > 1:
        chosen = [c for c in chosen if named_for(c.title, exercises) == set(exercises)]
    if len(chosen) != 1:
        problem = "has several assignments" if chosen or wanted is None else f'has no assignment "{wanted}"'
        titles = ", ".join(f'"{sheet.header[column.at]}"' for column in book.columns)
        raise UsageError(f"{sheet.file} {problem}. Give --column with one of: {titles}.")
    return chosen[0]


def maximum_of(sheet: Sheet, column: Column) -> float | None:
    """None for an assignment that is worth no points."""
    cell = column.maximum
    if not cell:
        return None
    if not NUMBER.fullmatch(cell) or re.fullmatch(r"[1-9][.,]\d{3}", cell):
        raise UsageError(
            f'{sheet.file} gives the maximum grade as "{cell}". Write a plain number, such as 100.'
        )
    # The last separator is the decimal one, as Canvas itself reads it.
    whole, _, fraction = re.sub(r"\s", "", cell).replace(",", ".").rpartition(".")
    return float(f"{whole.replace('.', '')}.{fraction}" if whole else fraction) or None


def has_decimal_comma(sheet: Sheet, columns: Iterable[Column]) -> bool:
    cells = (cell for c in columns for cell in (c.maximum, *(row[c.at] for row in sheet.body.values())))
    marks = (re.fullmatch(r"[\d.,\s]*\d([.,])\d+", cell) for cell in cells)
    return next((mark[1] == "," for mark in marks if mark), False)


def cells_at(row: list[str], columns: Iterable[int]) -> tuple[str, ...]:
    """Those that are not empty."""
    return tuple(row[at] for at in columns if row[at])


def _key(title: str) -> str:
    return " ".join(title.replace("_", " ").casefold().split())
