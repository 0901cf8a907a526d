"""CSV files that people open in a spreadsheet: read in any dialect, and written so that nothing runs."""

import codecs
import csv
import hashlib
import io
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from numgrade.model.errors import UsageError
from numgrade.model.limits import MIB

_LARGEST_MIB = 50
# Where a cell may begin: in much of Europe, Excel splits lines at semicolons.
_FORMULA = r"(?=[\t\r]|\s*+[-=+@＝＋－＠])"
_HARMLESS = re.compile(r" *[-+][\d.,]*%? *")  # A signed number, or Moodle's "-" for no date.


def as_text(cell: str) -> str:
    """`cell` with an apostrophe before whatever a spreadsheet would run."""
    return cell if _HARMLESS.fullmatch(cell) else re.sub(f"(^|;){_FORMULA}", r"\1'", cell)


def from_text(cell: str) -> str:
    """Undoes `as_text`."""
    return re.sub(f"(^|;)'{_FORMULA}", r"\1", cell)


def points(score: float) -> str:
    """Without the noise that adding floats leaves."""
    return f"{round(score, 6):.12g}"


@dataclass(frozen=True)
class Dialect:
    """By default with a byte-order mark, without which Excel garbles Chinese names."""

    delimiter: str = ","
    line_end: str = "\r\n"
    byte_order_mark: str = "\ufeff"
    all_quoted: bool = False
    encoding: str = "utf-8"

    def write(self, rows: Iterable[Iterable[str]]) -> bytes:
        return (self.byte_order_mark + "".join(map(self._line, rows))).encode(self.encoding)

    def _line(self, row: Iterable[str]) -> str:
        line = io.StringIO()
        # Given another line end, the writer would leave a cell with a line break unquoted.
        writer = csv.writer(
            line, delimiter=self.delimiter, quoting=csv.QUOTE_ALL if self.all_quoted else csv.QUOTE_MINIMAL
        )
        writer.writerow(row)
        return line.getvalue().removesuffix("\r\n") + self.line_end


@dataclass(frozen=True)
class Sheet:
    """A CSV file: all its `rows` as they are, and then its header and the rows below, with trimmed cells."""

    file: Path
    dialect: Dialect
    rows: list[list[str]]
    top: int  # The header's place in `rows`.
    header: list[str]
    body: dict[int, list[str]]  # By place in `rows`. None is empty, or shorter than the header.

    def find(self, *titles: str) -> list[int]:
        """The columns with these titles, which are in lower case, in the order of the titles."""
        keys = list(map(title_key, self.header))
        return [keys.index(title) for title in titles if title in keys]


def title_key(title: str) -> str:
    return " ".join(title.replace("_", " ").casefold().split())


def to_csv(rows: Iterable[Sequence[str | float | None]]) -> bytes:
    def text(cell: str | float | None) -> str:
        return "" if cell is None else as_text(cell) if isinstance(cell, str) else points(cell)

    return Dialect().write(map(text, row) for row in rows)


def rows_digest(table: bytes) -> str:
    """The same in any order of rows, and however a spreadsheet has quoted them."""
    rows: object = table
    with suppress(csv.Error):
        rows = sorted(csv.reader(io.StringIO(table.decode("utf-8-sig", "replace"), newline="")))
    return hashlib.sha256(ascii((rows,)).encode()).hexdigest()[:24]


def read_sheet(file: Path, title: str = "") -> Sheet:
    """The header is the first row with this `title`, or else with three cells: people put notes above it."""
    text, encoding = _text(file)
    body = text.removeprefix("\ufeff")
    mark = text[: len(text) - len(body)]
    csv.field_size_limit(_LARGEST_MIB * MIB)  # Moodle's worksheet holds whole online submissions.
    if declared := re.match(r'"?sep=([,;\t|])"?[,;\t]*(?:\r\n|\r|\n)', body):  # Excel's own line.
        delimiter, body = declared[1], body[declared.end() :]
    else:
        delimiter = max(",;\t", key=lambda delimiter: _regularity(body, delimiter))
    reader = csv.reader(io.StringIO(body, newline=""), delimiter=delimiter, strict=True)
    try:
        rows = list(reader)
    except csv.Error as error:
        raise UsageError(f"{file}:{reader.line_num}: {error}. Download or save the file again.") from None
    line_end = re.search(r"\r\n|\r|\n", body)
    all_quoted = bool(re.match(f'(?:"[^"]*"{delimiter}?)+[\r\n]', body))
    dialect = Dialect(delimiter, line_end[0] if line_end else "\n", mark, all_quoted, encoding)

    filled = {n: [cell.strip() for cell in row] for n, row in enumerate(rows) if "".join(row).strip()}
    titled = [n for n, row in filled.items() if title and title in map(title_key, row)]
    wide = [n for n, row in filled.items() if sum(map(bool, row)) >= 3]
    top = min(titled or wide or filled, default=0)
    header = filled.get(top, [])
    below = {n: row + [""] * (len(header) - len(row)) for n, row in filled.items() if n > top}
    return Sheet(file, dialect, rows, top, header, below)


def _regularity(text: str, delimiter: str) -> tuple[int, int]:
    """How many of the first rows the delimiter cuts into the same number of cells, and that number."""
    rows = islice(csv.reader(io.StringIO(text, newline=""), delimiter=delimiter), 100)
    widths = Counter(len(row) for row in rows if len(row) > 1)
    return max(((count, width) for width, count in widths.items()), default=(0, 0))


def _text(file: Path) -> tuple[str, str]:
    if not file.is_file():
        raise UsageError(f"{file} is not a file. Give a CSV file.")
    if file.stat().st_size > _LARGEST_MIB * MIB:
        raise UsageError(f"{file} is larger than {_LARGEST_MIB} MiB, which no table of a class is.")
    try:
        content = file.read_bytes()
        # What Blackboard calls .xls is text with tabs, in UTF-16.
        wide = file.suffix.lower() == ".xls" and content.startswith(codecs.BOM_UTF16_LE)
        encoding = "utf-16-le" if wide else "utf-8"
        return content.decode(encoding), encoding
    except UnicodeDecodeError:
        raise UsageError(
            f"{file} is not text in UTF-8. Download it again, or save it as CSV UTF-8."
        ) from None
    except OSError as error:
        raise UsageError(f"{file} could not be read: {error.strerror}.") from None
