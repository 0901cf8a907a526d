"""Filling the totals into a copy of the gradebook that the instructor downloaded from Canvas or Moodle."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from numgrade.grading.store import Store
from numgrade.intake.matching import match
from numgrade.lms import recognise
from numgrade.lms.gradebook import choose_column, maximum_of, read_sheet
from numgrade.marks.book import read_marks
from numgrade.marks.tables import points
from numgrade.model.errors import UsageError
from numgrade.model.files import write_whole
from numgrade.model.messages import printable

# Canvas's marks for a student who is excused, or to whom the assignment was not given.
_EXEMPT = ("EX", "N/A")


@dataclass(frozen=True)
class Export:
    column: str
    filled: int
    scaled: tuple[float, float] | None  # Our maximum and the gradebook's, where they differ.
    unmatched_students: tuple[str, ...]  # Graded, but not found in the gradebook.
    unmatched_rows: tuple[str, ...]  # In the gradebook, but not graded. Left as they were.
    left_blank: tuple[str, ...]  # Some of their work needs attention.
    exempt: tuple[str, ...]
    replaced: tuple[str, ...]  # The gradebook had another grade for them.

    @property
    def needs_a_person(self) -> bool:
        return bool(self.unmatched_students or self.left_blank)

    def lines(self) -> list[str]:
        """What to tell the instructor."""
        lines = [f'Filled in {self.filled} of the grades under "{self.column}".']
        if self.scaled:
            lines.append("Scaled from {} points to the gradebook's {}.".format(*map(points, self.scaled)))
        for heading, names in (
            ("Not filled in, since their work needs attention", self.left_blank),
            ("Graded, but not matched to one row of the gradebook", self.unmatched_students),
            ("In the gradebook, but not matched to graded work", self.unmatched_rows),
            ("Excused or not assigned, and left so", self.exempt),
            ("Had another grade in the gradebook", self.replaced),
        ):
            if names:
                lines.append(f"{heading}: {'; '.join(names)}")
        return [printable(line) for line in lines]


def fill_gradebook(
    out: Path, gradebook: Path, to: Path, column: str | None = None, exercises: Sequence[str] = ()
) -> Export:
    """Write `gradebook` to `to` with each student's total of `exercises`, or of all that `out` holds."""
    store = Store(out)
    book = read_marks(out)
    students, names = {student.label: student for student in book.students}, book.counted(exercises)
    sheet = read_sheet(gradebook)
    table, layout = sheet.table, recognise(sheet)
    chosen = choose_column(sheet, layout, column, names)
    maximum, rows = maximum_of(sheet, chosen), {person: n for n, person in layout.people.items()}
    found = match([student.person for student in book.students], list(rows))
    matched = {s.label: found[s.person][0] for s in book.students if len(found.get(s.person, ())) == 1}

    filled, scaled, blank, exempt, replaced = 0, None, [], [], []
    for name, person in matched.items():
        row, student = table.rows[rows[person]], students[name]
        row += [""] * (chosen.at + 1 - len(row))
        before = row[chosen.at].strip()
        score = student.total(names)
        if before.upper() in _EXEMPT:
            exempt.append(name)
        elif score is None:
            blank.append(name)  # Emptying the cell would make Canvas erase a grade that was given by hand.
        else:
            ours = student.maximum(names)
            if maximum and ours and points(maximum) != points(ours):
                score, scaled = score / ours * maximum, (ours, maximum)
            text = f"{score:.2f}"
            row[chosen.at] = text.replace(".", ",") if layout.decimal_comma else text
            filled += 1
            if before and _digits(before) != _digits(text):
                replaced.append(name)

    _write(store, table.to_bytes(), gradebook, to)
    taken = set(matched.values())
    return Export(
        sheet.header[chosen.at],
        filled,
        scaled,
        tuple(name for name in students if name not in matched),
        tuple(person.name for person in rows if person not in taken),
        tuple(sorted(blank)),
        tuple(sorted(exempt)),
        tuple(sorted(replaced)),
    )


def _digits(number: str) -> str:
    """The same for 7.5, 7.50 and 7,50."""
    number = number.replace(",", ".")
    return number.rstrip("0").rstrip(".") if "." in number else number


def _write(store: Store, content: bytes, gradebook: Path, to: Path) -> None:
    """Only an earlier export that nobody has edited is replaced."""

    def receipt(exported: bytes) -> Path:
        return store.private / "exports" / hashlib.sha256(exported).hexdigest()

    try:
        if to.exists() and to.samefile(gradebook):
            raise UsageError(f"{to} is the gradebook itself. Give --to a new file name.")
        if to.exists() and not (to.is_file() and receipt(to.read_bytes()).exists()):
            raise UsageError(f"{to} exists, and is not an untouched export. Give --to a new file name.")
        write_whole(receipt(content), b"")
        write_whole(to, content)
    except OSError as error:
        raise UsageError(f"{error.filename or to} could not be written: {error.strerror}.") from None
