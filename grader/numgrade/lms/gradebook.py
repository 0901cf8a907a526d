"""What the gradebooks of all systems have in common: people in rows, and assignments in columns."""

import re
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass

from numgrade.grading.records import HandIn
from numgrade.intake.names import named_for
from numgrade.model.errors import UsageError
from numgrade.model.people import Person
from numgrade.render.spreadsheet import Sheet, title_key

NUMBER = re.compile(r"\d+(?:[.,\s]\d{3})*?(?:[.,]\d+)?")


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
    identifying: tuple[int, ...] = ()  # If any, the import wants only these columns and the grade's.
    verbatim: tuple[int, ...] = ()  # Columns in which the import would take any change for an edit.
    # Given a row, its latest hand-in and all rows: the name of its feedback in a zip, or "" if it can have none.
    feedback_name: Callable[[Person, HandIn, Collection[Person]], str] | None = None


def choose_column(sheet: Sheet, book: Gradebook, wanted: str | None, exercises: Collection[str]) -> Column:
    chosen = book.columns
    if not chosen:
        raise UsageError(f"{sheet.file} {book.without_column}")
    if wanted is not None:
        chosen = [
            c for c in chosen if title_key(wanted) in map(title_key, (sheet.header[c.at], c.title, c.lms_id))
        ]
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
