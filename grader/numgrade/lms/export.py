"""Filling the totals into a copy of the gradebook that the instructor downloaded."""

import hashlib
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import Enum
from pathlib import Path

from numgrade.intake.matching import match, names_agree
from numgrade.lms import recognise
from numgrade.lms.gradebook import NUMBER, Column, Gradebook, Sheet, choose_column, maximum_of, read_sheet
from numgrade.marks.book import Book, Student
from numgrade.marks.tables import points
from numgrade.model.errors import UsageError
from numgrade.model.files import write_whole
from numgrade.model.messages import printable
from numgrade.model.people import Person


@dataclass(frozen=True)
class Total:
    """What one student or group has earned on an assignment."""

    label: str
    person: Person
    score: float | None  # None while it is open.
    maximum: float  # Without what they are excused from.
    excused: bool = False  # From all of it.
    absent: bool = False
    student: Student | None = None


class Remark(Enum):
    """Why the instructor is told of someone."""

    OPEN = "Not filled in, since their work needs attention"
    UNMATCHED = "Graded, but not matched to one row of the gradebook"
    CONTESTED = "Not filled in, since work with different totals fits their row"
    BY_HAND = "Excused, which this import cannot say. Excuse them by hand"
    REFUSED = "Locked or above the maximum, so the import may skip or cut the grade"
    RENAMED = "Named otherwise in the download. If these are groups, store a roster of the groups"
    NO_WORK = "In the gradebook, but not matched to graded work"
    EXEMPT = "Excused or not assigned in the gradebook, and left so"
    REPLACED = "Had another grade in the gradebook"


_NEED_A_PERSON = (Remark.OPEN, Remark.UNMATCHED, Remark.CONTESTED, Remark.BY_HAND, Remark.REFUSED)


@dataclass(frozen=True)
class Export:
    book: Gradebook
    column: str
    filled: dict[Person, Total]  # By the gradebook's row.
    scaled: tuple[float, float] | None  # Our maximum and the gradebook's, where they differ.
    remarks: dict[Remark, list[str]]
    content: bytes

    @property
    def needs_a_person(self) -> bool:
        return not self.filled or any(remark in self.remarks for remark in _NEED_A_PERSON)

    def lines(self) -> list[str]:
        """What to tell the instructor."""
        lines = [f'Filled in {len(self.filled)} of the grades under "{self.column}".']
        if self.scaled and self.filled:
            lines.append("Scaled from {} points to the gradebook's {}.".format(*map(points, self.scaled)))
        lines += [
            f"{remark.value}: {'; '.join(self.remarks[remark])}"
            for remark in Remark
            if remark in self.remarks
        ]
        return [printable(line) for line in lines]


def totals_in(book: Book, exercises: Sequence[str]) -> list[Total]:
    return [
        Total(
            student.label,
            student.person,
            student.total(exercises),
            student.maximum(exercises),
            all(student.marks[name].status == "excused" for name in exercises),
            student.absent,
            student,
        )
        for student in book.students
    ]


def fill_gradebook(totals: Sequence[Total], file: Path, column: str | None, topics: Sequence[str]) -> Export:
    """Writes nothing. Without `column`, it is the only one, or the one that is named for the `topics`."""
    sheet = read_sheet(file)
    book = recognise(sheet)
    chosen = choose_column(sheet, book, column, topics)
    ours = max((total.maximum for total in totals), default=0)
    maximum = maximum_of(sheet, chosen) or ours
    remarks: dict[Remark, list[str]] = defaultdict(list)
    cells, filled = {}, {}
    for row, total in _placed(totals, book, remarks).items():
        cell, remark = _cell(total, sheet.body[row][chosen.at], maximum, book, row in book.locked)
        if cell:
            cells[row], filled[book.people[row]] = cell, total
        if remark:
            remarks[remark].append(total.label)
    scaled = (ours, maximum) if points(ours) != points(maximum) else None
    content = _with_cells(sheet, book, chosen, cells)
    remarks = {remark: list(dict.fromkeys(names)) for remark, names in remarks.items()}
    return Export(book, sheet.header[chosen.at], filled, scaled, remarks, content)


def write_exports(files: dict[Path, bytes], gradebook: Path, receipts: Path) -> None:
    """Only an earlier export that nobody has edited is replaced."""

    def receipt(exported: bytes) -> Path:
        return receipts / hashlib.sha256(exported).hexdigest()

    try:
        for to in filter(Path.exists, files):
            if to.samefile(gradebook):
                raise UsageError(f"{to} is the gradebook itself. Give a new file name.")
            if not (to.is_file() and receipt(to.read_bytes()).exists()):
                raise UsageError(f"{to} exists, and is not an untouched export. Give a new file name.")
        for to, content in files.items():
            write_whole(receipt(content), b"")
            write_whole(to, content)
    except OSError as error:
        raise UsageError(f"{error.filename} could not be written: {error.strerror}.") from None


def _placed(totals: Sequence[Total], book: Gradebook, remarks: dict[Remark, list[str]]) -> dict[int, Total]:
    """The total for each row that has one. A group's goes to each member."""
    rows = match([total.person for total in totals], list(book.people.values()))
    claims: dict[Person, list[Total]] = defaultdict(list)
    for total in totals:
        for row in rows.get(total.person, ()):
            claims[row].append(total)
        if total.person not in rows and not (total.absent and total.score is None):
            remarks[Remark.UNMATCHED].append(total.label)
        elif _may_be_a_group(total.person, rows.get(total.person, ())):
            remarks[Remark.RENAMED].append(total.label)
    placed = {}
    for at, row in book.people.items():
        present = [total for total in claims[row] if not total.absent]
        theirs = present or [total for total in claims[row] if total.excused or total.score is not None]
        if not theirs:
            remarks[Remark.NO_WORK].append(row.name)
        elif len({(total.score, total.maximum) for total in theirs}) > 1:
            remarks[Remark.CONTESTED].append(row.name)
        else:
            placed[at] = theirs[0]
    return placed


def _may_be_a_group(person: Person, rows: tuple[Person, ...]) -> bool:
    """A group can go by the id of one member, and then only that row is found."""
    if len(rows) != 1 or rows[0].groups or person.name == person.lms_id:
        return False
    return (
        bool(person.lms_id) and person.lms_id == rows[0].lms_id and not names_agree(person.name, rows[0].name)
    )


def _cell(
    total: Total, before: str, maximum: float, book: Gradebook, locked: bool
) -> tuple[str, Remark | None]:
    """The cell is "" where it stays as it was: emptying it would erase a grade that was given by hand."""
    if before.upper() in book.exempt:
        return "", Remark.EXEMPT
    if total.excused:
        return (book.excuse, Remark.REPLACED if before else None) if book.excuse else ("", Remark.BY_HAND)
    if total.score is None:
        return "", Remark.OPEN
    score = round(total.score * (maximum / total.maximum if total.maximum else 1), 2)
    cell = f"{score:.2f}".replace(".", "," if book.decimal_comma else ".")
    if locked or (book.capped and score > round(maximum, 2)):
        return cell, Remark.REFUSED
    return cell, Remark.REPLACED if NUMBER.match(before) and _digits(before) != _digits(cell) else None


def _digits(number: str) -> str:
    """The same for 7.5, 7.50 and 7,50."""
    number = number.replace(",", ".")
    return number.rstrip("0").rstrip(".") if "." in number else number


def _with_cells(sheet: Sheet, book: Gradebook, column: Column, cells: dict[int, str]) -> bytes:
    rows = [list(row) for row in sheet.table.rows]
    for at, cell in cells.items():
        rows[at] += [""] * (column.at + 1 - len(rows[at]))
        rows[at][column.at] = cell
    if book.identifying:
        kept = [*book.identifying[:-1], column.at, book.identifying[-1]]
        rows = [[(rows[at] + [""] * len(sheet.header))[n] for n in kept] for at in (sheet.top, *book.people)]
    return replace(sheet.table, rows=rows).to_bytes()
