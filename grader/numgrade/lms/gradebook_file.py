"""A gradebook's CSV file, written back in the dialect that it came in."""

import csv
import io
import re
from dataclasses import dataclass
from pathlib import Path

from numgrade.model.errors import UsageError
from numgrade.model.limits import MIB

_LARGEST_MIB = 50
# A sign that begins a number, a list item or Moodle's "-" for no date starts no formula.
_FORMULA = re.compile(r"\s*(?:[=@]|[-+][^\s(|!]*[(|!])")


@dataclass(frozen=True)
class Table:
    rows: list[list[str]]
    delimiter: str
    line_end: str
    byte_order_mark: str

    def to_bytes(self) -> bytes:
        text = io.StringIO()
        for row in self.rows:
            line = io.StringIO()
            csv.writer(line, delimiter=self.delimiter).writerow(
                f"'{cell}" if _FORMULA.match(cell) else cell for cell in row
            )
            text.write(line.getvalue().removesuffix("\r\n") + self.line_end)
        return (self.byte_order_mark + text.getvalue()).encode()


def read_table(file: Path) -> Table:
    if not file.is_file():
        raise UsageError(f"{file} is not a file. Give the CSV file that Canvas or Moodle exported.")
    if file.stat().st_size > _LARGEST_MIB * MIB:
        raise UsageError(f"{file} is larger than {_LARGEST_MIB} MiB, which no gradebook is.")
    try:
        text = file.read_bytes().decode()
    except UnicodeDecodeError:
        raise UsageError(
            f"{file} is not text in UTF-8. Download it again, or save it as CSV UTF-8."
        ) from None
    except OSError as error:
        raise UsageError(f"{file} could not be read: {error.strerror}.") from None
    body = text.removeprefix("\ufeff")
    # Names and numbers hold commas too, but the header holds few.
    header = next((line for line in body.splitlines() if len(re.findall(r"[,;\t]", line)) >= 3), "")
    delimiter = max(",;\t", key=re.sub(r'"[^"]*"', "", header).count)
    line_end = re.search(r"\r\n|\r|\n", body)
    csv.field_size_limit(_LARGEST_MIB * MIB)  # Moodle's worksheet holds whole online submissions.
    reader = csv.reader(io.StringIO(body, newline=""), delimiter=delimiter, strict=True)
    try:
        rows = list(reader)
    except csv.Error as error:
        raise UsageError(f"{file}:{reader.line_num}: {error}. Download the file again.") from None
    return Table(rows, delimiter, line_end[0] if line_end else "\n", text[: len(text) - len(body)])
