"""The tables that a program loads, and other values for chosen rows of them."""

import csv
import io
import re
import warnings
import zlib
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np

from numgrade.instrument.numbers import numbers_in
from numgrade.runtime.codec import is_pandas

# The routines that load a table, by the last part of their names.
READER = re.compile(r"(read|load|fetch|make)_\w+|load|loadtxt|genfromtxt|open")

_FEWEST_ROWS = 20
_MOST_LEVELS = 20  # A column of so few whole numbers may stand for categories.
_SHIFT = 50  # Standard deviations.
_TEXT_FILE = re.compile(r".*\.(csv|data|txt)", re.IGNORECASE)

Write = Callable[[np.ndarray], object]  # Puts new values into a column.


class Shift(NamedTuple):
    direction: int  # One way moves a column's largest value, and only the other its least.
    spared: int = 0  # One in so many columns stays, so that they rank and weigh otherwise.


SHIFTS = Shift(1), Shift(-1), Shift(1, 2), Shift(1, 10)


@dataclass(eq=False)
class LoadedColumn:
    name: str
    values: np.ndarray
    first_row: int = 0  # The rows of all tables are counted together.
    position: int = 0  # Among the table's columns.
    is_index: bool = False
    is_encoded: bool = False  # Whether the program takes its values for categories.

    @cached_property
    def codes(self) -> np.ndarray:
        """A number for each value, and NaN for a gap."""
        return np.asarray(numbers_in(self.values))

    @cached_property
    def levels(self) -> tuple[np.ndarray, np.ndarray]:
        """For each distinct value in rising order, the row where it first occurs, and how often it does."""
        distinct, firsts, counts = np.unique(self.codes, return_index=True, return_counts=True)
        return firsts[~np.isnan(distinct)], counts[~np.isnan(distinct)]

    @property
    def rows(self) -> slice:
        return slice(self.first_row, self.first_row + len(self.values))

    @property
    def is_number(self) -> bool:
        return self.values.dtype.kind in "iuf"

    @property
    def is_whole(self) -> bool:
        return not np.nansum(np.abs(self.codes % 1))

    @property
    def is_continuous(self) -> bool:
        return (
            self.is_number
            and not self.is_encoded
            and (len(self.levels[0]) > _MOST_LEVELS or not self.is_whole)
        )

    @property
    def is_id(self) -> bool:
        return self.is_whole and len(self.levels[0]) == len(self.values) > np.ptp(self.codes) / 2

    def with_rows(self, rows: np.ndarray, others: np.ndarray) -> np.ndarray:
        """Its values, with `others` in the `rows`. Gaps stay, and so does each category's first occurrence."""
        free = rows[self.rows] & ~np.isnan(self.codes)
        if not self.is_continuous:
            free[self.levels[0]] = False
        changed = self.values.copy()
        changed[free] = others[free]
        return changed

    def shifted(self, shift: Shift, far: bool) -> np.ndarray:
        """Values that move any statistic: `far` beyond its range, or else at its ends."""
        firsts, counts = self.levels
        # The same for each copy of this column.
        rng = np.random.default_rng(zlib.crc32(self.codes.tobytes()))
        direction = shift.direction
        if shift.spared and self.position % shift.spared == 1:
            return self.values
        if not self.is_number:  # Enough rows of the second category make it the commonest.
            return self.values[np.full(len(self.values), firsts[np.argsort(-counts)[:2][::direction][-1]])]
        if not (far and self.is_continuous):
            return self.values[np.full(len(self.values), firsts[::direction][-1])]
        steps = rng.uniform(0.3, 1.7, len(self.values))
        if direction < 0 <= np.nanmin(self.codes):  # It must keep its logarithm.
            others = np.nanmin(self.codes) * steps / 2
        else:
            others = self.codes + direction * _SHIFT * np.nanstd(self.codes) * steps
        return np.ceil(others) if self.is_whole else others

    def opposite(self) -> np.ndarray:
        """For each row another value that occurs: the far end of the range, or the next category."""
        firsts = self.levels[0]
        if self.is_number and (self.is_continuous or len(firsts) == 2):
            middle = np.nanmedian(self.codes) if self.is_continuous else self.codes[firsts].mean()
            return self.values[np.where(self.codes > middle, firsts[0], firsts[-1])]
        level = np.searchsorted(self.codes[firsts], self.codes)
        return self.values[firsts[(level + len(firsts) // 2) % len(firsts)]]

    def low_or_high(self, high: np.ndarray) -> np.ndarray:
        """For each row a low or a `high` value, or one of the two commonest categories."""
        firsts, counts = self.levels
        ends = np.searchsorted(np.cumsum(counts), np.array([0.02, 0.98]) * counts.sum())
        ends = (
            np.argsort(-counts)[:2]
            if not self.is_number
            else ends
            if ends[0] < ends[1]
            else np.array([0, -1])
        )
        values = self.values[firsts[ends]][high.astype(int)]
        if not self.is_continuous:
            return values
        # Not quite equal, or they could not be cut into quantiles.
        apart = np.ptp(self.codes[firsts[ends]]) * np.random.default_rng(0).uniform(0, 0.02, len(values))
        return np.asarray(values + (np.round(apart) if self.is_whole else apart))

    def times(self) -> np.ndarray | None:
        """Its values as numbers in time order, if they are dates."""
        if self.values.dtype.kind == "M":
            return self.codes
        if self.values.dtype.kind not in "OU" or not re.search(r"\d[-/. :]\w|\w[-/ ]\d", str(self.values[0])):
            return None
        import pandas as pd

        for dayfirst in (False, True):
            with warnings.catch_warnings(action="ignore"), suppress(ValueError, TypeError):
                dates = pd.to_datetime(self.values, errors="coerce", dayfirst=dayfirst, utc=True)
                if dates.notna().mean() > 0.9:
                    return np.where(dates.notna(), dates.asi8, np.nan)
        return None


Edit = Callable[[LoadedColumn], np.ndarray | None]  # Gives a column's new values, or None to leave it.


class Tables:
    """All that the plain run loaded. Loads that agree with each other are the same table."""

    def __init__(self) -> None:
        self._loads: dict[Hashable, list[LoadedColumn]] = {}
        self.lengths: dict[int, int] = {}  # Of each table, by its first row.

    @property
    def total_rows(self) -> int:
        return sum(self.lengths.values())

    @property
    def columns(self) -> list[LoadedColumn]:
        return [column for load in self._loads.values() for column in load]

    def loaded(self, load: Hashable, value: Any, edit: Edit | None) -> Any:
        """What a reader's `value` is to be for the program. Without an `edit`, it is noted."""
        value = _Text.of(value) or value
        found = list(_columns_of(value, ""))
        if edit:
            for column, (_, _, write) in zip(self._loads.get(load, ()), found):
                if write and len(column.levels[0]) > 1 and (values := edit(column)) is not None:
                    write(values)
        elif found and load not in self._loads:
            length = len(found[0][1])
            columns = [
                LoadedColumn(n, v.copy(), is_index=not write) for n, v, write in found if len(v) == length
            ]
            self._loads[load] = self._placed(columns)
        return value

    def _placed(self, columns: list[LoadedColumn]) -> list[LoadedColumn]:
        named = {column.name: column for column in columns}
        for load in self._loads.values():
            shared = [(old.codes, named[old.name].codes) for old in load if old.name in named]
            if len(load[0].values) == len(columns[0].values) and (
                not shared or np.mean([np.array_equal(*pair, equal_nan=True) for pair in shared]) > 0.5
            ):
                first_row = load[0].first_row
                break
        else:
            first_row = self.total_rows
            self.lengths[first_row] = len(columns[0].values)
        for position, column in enumerate(columns):
            column.first_row, column.position = first_row, position
        return columns

    def rows_beside(self, rows: np.ndarray) -> np.ndarray:
        """All rows of the tables that have these, and of those with the same columns, as a test file has."""
        theirs = [column for column in self.columns if column.first_row <= rows[0] < column.rows.stop]
        names = {column.name for column in theirs}
        alike = [column for column in self.columns if column.name in names]
        return np.flatnonzero(
            self.in_rows([*theirs, *alike], lambda column: np.ones(len(column.values))) == 1
        )

    def like(self, name: str, codes: np.ndarray) -> list[LoadedColumn]:
        """The columns with this name or these values."""
        return [
            column
            for column in self.columns
            if column.name == name or np.array_equal(column.codes, codes, equal_nan=True)
        ]

    def in_rows(
        self, columns: Sequence[LoadedColumn], values: Callable[[LoadedColumn], np.ndarray | None]
    ) -> np.ndarray:
        """One number for each row of all tables, from these columns. NaN where they have none."""
        numbers = np.full(self.total_rows, np.nan)
        for column in columns:
            numbers[column.rows] = values(column)
        return numbers


def typed(cells: Sequence[str]) -> np.ndarray:
    """A column of a text file: as numbers if it has nothing else, with NaN for each empty cell."""
    try:
        return np.array([cell.strip() or "nan" for cell in cells], float)
    except ValueError:
        return np.array([cell or np.nan for cell in cells], object)


def _columns_of(value: Any, label: str) -> Iterator[tuple[str, np.ndarray, Write | None]]:
    if isinstance(value, _Text):
        yield from value.columns()
    elif isinstance(value, tuple):
        for i, part in enumerate(value[:2]):
            yield from _columns_of(part, f"{i}:")
    elif isinstance(value, dict):  # One of scikit-learn's data sets.
        for key in ("data", "target", "frame"):
            yield from _columns_of(value.get(key), key)
    elif is_pandas(value) and len(value) >= _FEWEST_ROWS:
        for j, (name, column) in enumerate((value if value.ndim == 2 else value.to_frame()).items()):
            yield str(name), column.to_numpy(), partial(_write_pandas, value, j)
        if value.index.name is not None:
            yield str(value.index.name), value.index.to_numpy(), None
    elif isinstance(value, np.ndarray) and value.ndim in (1, 2) and max(value.shape) >= _FEWEST_ROWS:
        table = value.T if len(value) < _FEWEST_ROWS else value
        views = {name: table[name] for name in table.dtype.names or ()} or (
            {label or "column": table}
            if table.ndim == 1
            else {f"{label} column {j + 1} of {table.shape[1]}".strip(): c for j, c in enumerate(table.T)}
        )
        for name, view in views.items():
            yield name, view, partial(np.copyto, view)


def _write_pandas(table: Any, j: int, values: np.ndarray) -> None:
    if table.ndim == 1:
        table.iloc[:] = values
    else:
        column = table.iloc[:, j]
        table.isetitem(j, type(column)(values, column.index, column.dtype))


class _Text(io.StringIO):
    """In place of a table's file that the program reads by hand."""

    def __init__(self, text: str) -> None:
        super().__init__(text)
        self._lines = [line for line in csv.reader(text.splitlines()) if line]

    @classmethod
    def of(cls, file: Any) -> "_Text | None":
        if not (isinstance(file, io.TextIOWrapper) and file.mode in ("r", "rt")):
            return None
        if not _TEXT_FILE.fullmatch(str(file.name)):
            return None
        with file:
            return cls(file.read())

    def columns(self) -> Iterator[tuple[str, np.ndarray, Write]]:
        if len(self._lines) < _FEWEST_ROWS or len({len(line) for line in self._lines}) > 1:
            return
        has_header = all(typed([cell]).dtype == object for cell in self._lines[0] if cell)
        body = self._lines[has_header:]
        for j, cells in enumerate(zip(*body)):
            name = self._lines[0][j] if has_header else f"column {j + 1}"
            yield name, typed(cells), partial(self._write, body, j, typed(cells))

    def _write(self, body: list[list[str]], j: int, old: np.ndarray, new: np.ndarray) -> None:
        for row in np.flatnonzero((old != new) & (old == old)):
            body[row][j] = f"{new[row]:.15g}" if old.dtype == float else new[row]
        self.truncate(self.seek(0))
        csv.writer(self, lineterminator="\n").writerows(self._lines)
        self.seek(0)
