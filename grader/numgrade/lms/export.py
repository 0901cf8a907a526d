"""Filling the totals into a copy of the gradebook that the instructor downloaded."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum
from pathlib import Path

from numgrade.lms import recognise
from numgrade.lms.gradebook import Column, Gradebook, choose_column, maximum_of
from numgrade.marks.book import Book, Student
from numgrade.marks.decisions import Policy
from numgrade.marks.matching import match, may_be_a_group, namesakes
from numgrade.marks.questions import NO_CANVAS_PENALTY, NO_GROUPS
from numgrade.model.errors import UsageError
from numgrade.model.messages import printable
from numgrade.model.people import Person
from numgrade.model.writing import write_whole
from numgrade.render.spreadsheet import Sheet, as_text, points, read_sheet

_NO_POLICY = Policy()
_NO_GRADE = ("", "-", "needs grading", "in progress")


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
    canvas_penalty: bool = False  # We took points off for work that Canvas has marked as late.


class Remark(Enum):
    """Why the instructor is told of someone. The first line is the cause, and the others what to do."""

    OPEN = "Not filled in, since their work needs attention"
    UNMATCHED = (
        "Graded, but not matched to one row of the gradebook\n"
        "Store the roster: numgrade assignment {out} --roster {file}\n"
        "Then say whose work it is: numgrade adjust {out} NAME --same-as STUDENT"
    )
    CONTESTED = (
        "Not filled in, since work that may be another student's fits their row\n"
        "Store the roster, which tells them apart: numgrade assignment {out} --roster {file}"
    )
    GROUPS = (
        "Named otherwise in the download, so this may be the work of groups\n"
        "Store the list of their members: numgrade assignment {out} --roster FILE\n"
        f"If there are none: numgrade adjust {{out}} --accept '{NO_GROUPS}'"
    )
    STATUS = (
        "Not filled in, since the worksheet says that their work is a draft, or late\n"
        "Store the worksheet, so that the marks allow for it: numgrade assignment {out} --roster {file}"
    )
    PAID_TWICE = (
        "Not filled in, since a late policy in Canvas would deduct its penalty on top of ours\n"
        f"If it has one, set our penalty to 0. If not: numgrade adjust {{out}} --accept '{NO_CANVAS_PENALTY}'"
    )
    BY_HAND = "Excused, which this import cannot say\nExcuse them by hand."
    REFUSED = "Locked or above the maximum, so the import may skip or cut the grade\nEnter it by hand."
    NO_WORK = "In the gradebook, but not matched to graded work"
    EXEMPT = "Excused or not assigned in the gradebook, and left so"
    REPLACED = "Had another grade in the gradebook"


_SETTLED = (Remark.NO_WORK, Remark.EXEMPT, Remark.REPLACED)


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
        return not self.filled or any(remark not in _SETTLED for remark in self.remarks)

    def lines(self, out: str, file: str) -> list[str]:
        """What to tell the instructor. `out` and `file` are the folder and the gradebook, quoted for a shell."""
        lines = [f'Filled in {len(self.filled)} of the grades under "{self.column}".']
        if self.scaled and self.filled:
            lines.append("Scaled from {} points to the gradebook's {}.".format(*map(points, self.scaled)))
        for remark in (remark for remark in Remark if remark in self.remarks):
            cause, *cure = remark.value.splitlines()
            lines.append(f"{cause}: {'; '.join(self.remarks[remark])}")
            lines += [f"  {line.format(out=out, file=file)}" for line in cure]
        return [printable(line) for line in lines]


def totals_in(book: Book, exercises: Sequence[str]) -> list[Total]:
    return [
        Total(
            student.label,
            student.person,
            student.total(exercises),
            student.maximum(exercises),
            all(mark.status == "excused" for mark in marks),
            student.absent,
            student,
            any(mark.penalty and mark.attempt and mark.attempt.stamp.late for mark in marks),
        )
        for student in book.students
        for marks in [[student.marks[name] for name in exercises]]
    ]


def fill_gradebook(
    totals: Sequence[Total],
    file: Path,
    column: str | None,
    topics: Sequence[str],
    policy: Policy = _NO_POLICY,
) -> Export:
    """Writes nothing. Without `column`, it is the only one, or the one that is named for the `topics`."""
    sheet = read_sheet(file)
    book = recognise(sheet)
    chosen = choose_column(sheet, book, column, topics)
    ours = max((total.maximum for total in totals), default=0)
    maximum = maximum_of(sheet, chosen) or ours
    remarks: dict[Remark, list[str]] = defaultdict(list)
    cells, filled = {}, {}
    for at, total in _placed(totals, book, policy, remarks).items():
        cell, remark = _cell(total, sheet.body[at][chosen.at], maximum, book, at in book.locked)
        if cell and not total.excused and (doubt := _doubt(total, book.people[at], policy)):
            cell, remark = "", doubt
        if cell:
            cells[at], filled[book.people[at]] = cell, total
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


def _placed(
    totals: Sequence[Total], book: Gradebook, policy: Policy, remarks: dict[Remark, list[str]]
) -> dict[int, Total]:
    """The total for each row that has one. A group's goes to each member."""
    rows: dict[Person, tuple[Person, ...]] = {}
    for system in {total.person.system for total in totals}:  # One student may have come by two ways.
        rows |= match([t.person for t in totals if t.person.system == system], list(book.people.values()))
    claims: dict[Person, list[Total]] = defaultdict(list)
    for total in totals:
        for row in rows.get(total.person, ()):
            claims[row].append(total)
        if total.person not in rows and not (total.absent and total.score is None):
            remarks[Remark.UNMATCHED].append(total.label)
    renamed = [t for row, theirs in claims.items() for t in theirs if may_be_a_group(t.person, row)]
    renamed = [] if NO_GROUPS in policy.accepted else renamed
    # Two members of a group have each uploaded for it, and only one's work is the latest.
    shared = {name for name, count in Counter(total.person.name for total in renamed).items() if count > 1}
    aliases = [(alias, total) for total in totals if total.student for alias in total.student.who.guessed]
    ambiguous = namesakes([alias for alias, _ in aliases], list(book.people.values()))
    mixed = {total.label for alias, total in aliases if alias in ambiguous}
    placed = {}
    for at, row in book.people.items():
        present = [total for total in claims[row] if not total.absent]
        theirs = present or [total for total in claims[row] if total.excused or total.score is not None]
        if not theirs:
            remarks[Remark.NO_WORK].append(row.name)
        elif len({(total.score, total.maximum) for total in theirs}) > 1 or theirs[0].label in mixed:
            remarks[Remark.CONTESTED].append(row.name)
        elif theirs[0].person.name not in shared:
            placed[at] = theirs[0]
    if shared or (renamed and Remark.NO_WORK in remarks):
        remarks[Remark.GROUPS] = [total.label for total in renamed]
    return placed


def _doubt(total: Total, row: Person, policy: Policy) -> Remark | None:
    """What the gradebook itself shows to be unsettled about a total."""
    if total.canvas_penalty and row.system == "canvas" and NO_CANVAS_PENALTY not in policy.accepted:
        return Remark.PAID_TWICE
    if total.student and total.person.system == "moodle":
        is_later = policy.has_penalty and (row.days_late or 0) != (total.person.days_late or 0)
        if is_later or (row.draft and not total.person.draft):
            return Remark.STATUS
    return None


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
    is_new = before.casefold() in _NO_GRADE or _digits(before) == _digits(cell)
    return cell, None if is_new else Remark.REPLACED


def _digits(number: str) -> str:
    """The same for 7.5, 7.50 and 7,50."""
    number = number.replace(",", ".")
    return number.rstrip("0").rstrip(".") if "." in number else number


def _with_cells(sheet: Sheet, book: Gradebook, column: Column, cells: dict[int, str]) -> bytes:
    rows = [
        [cell if n in book.verbatim else as_text(cell) for n, cell in enumerate(row)] for row in sheet.rows
    ]
    for at, cell in cells.items():
        rows[at] += [""] * (column.at + 1 - len(rows[at]))
        rows[at][column.at] = cell
    if book.identifying:
        kept = sorted([*book.identifying, column.at])
        rows = [[row[n] for n in kept if n < len(row)] for row in rows[sheet.top :]]
    return sheet.dialect.write(rows)
