"""CSV files that people open in a spreadsheet: read in any dialect, and written so that nothing runs."""

import codecs
import csv
import io
import re
from dataclasses import dataclass
from pathlib import Path

from numgrade.model.errors import UsageError
from numgrade.model.limits import MIB

_LARGEST_MIB = 50
# Where a cell may begin: in much of Europe, Excel splits lines at semicolons.
_FORMULA = re.compile(r"(^|;)(?=[\t\r]|\s*+[-=+@＝＋－＠])")
_HARMLESS = re.compile(r" *[-+][\d.,]*%? *")  # A signed number, or Moodle's "-" for no date.


def as_text(cell: str) -> str:
    """`cell` with an apostrophe before whatever a spreadsheet would run."""
    return cell if _HARMLESS.fullmatch(cell) else _FORMULA.sub(r"\1'", cell)


@dataclass(frozen=True)
class Table:
    """By default with a byte-order mark, without which Excel garbles Chinese names."""

    rows: list[list[str]]
    delimiter: str = ","
    line_end: str = "\r\n"
    byte_order_mark: str = "\ufeff"
    all_quoted: bool = False
    encoding: str = "utf-8"

    def to_bytes(self) -> bytes:
        return (self.byte_order_mark + "".join(map(self._line, self.rows))).encode(self.encoding)

    def _line(self, row: list[str]) -> str:
        line = io.StringIO()
        # Given another line end, the writer would leave a cell with a line break unquoted.
        writer = csv.writer(
            line, delimiter=self.delimiter, quoting=csv.QUOTE_ALL if self.all_quoted else csv.QUOTE_MINIMAL
        )
        writer.writerow(map(as_text, row))
        return line.getvalue().removesuffix("\r\n") + self.line_end


def read_table(file: Path) -> Table:
    """It can be written back in the dialect that it came in."""
    text, encoding = _text(file)
    body = text.removeprefix("\ufeff")
    opening = re.sub(r'"[^"]*"', "", body).splitlines()[:10]
    delimiter = max(",;\t", key="".join(opening).count)
    csv.field_size_limit(_LARGEST_MIB * MIB)  # Moodle's worksheet holds whole online submissions.
    reader = csv.reader(io.StringIO(body, newline=""), delimiter=delimiter, strict=True)
    try:
        rows = list(reader)
    except csv.Error as error:
        raise UsageError(f"{file}:{reader.line_num}: {error}. Download or save the file again.") from None
    line_end = re.search(r"\r\n|\r|\n", body)
    all_quoted = body.startswith('"') and opening[0].strip(delimiter) == ""
    mark = text[: len(text) - len(body)]
    return Table(rows, delimiter, line_end[0] if line_end else "\n", mark, all_quoted, encoding)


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
