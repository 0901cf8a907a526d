"""How a value differs between two runs, and whether that difference has spread."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from numgrade.runtime.codec import is_pandas

_SCALARS = (float, int, np.number, np.bool_)
_LARGEST = 20_000  # Entries. The probes' data are far smaller.
_SMALL = 500
_DEEPEST = 4
_ROUNDING = 1e-10


def numbers_in(value: Any, depth: int = 0) -> np.ndarray | None:
    """The numbers that it holds, in its own shape where it has one. None if it is not data."""
    if type(value) is np.ndarray and value.dtype.kind in "biuf":
        return value.astype(float) if value.size <= _LARGEST else None
    if isinstance(value, _SCALARS):
        return np.array(value % 2**63 if type(value) is int and abs(value) > 2**63 else value.real, float)
    if isinstance(value, np.ndarray) or is_pandas(value):
        array = np.asarray(value)
        if array.size > _LARGEST:
            return None
        if array.dtype.kind in "biufc":
            return array.real.astype(float)
        codes = [item if isinstance(item, _SCALARS) else hash(str(item)) % 2**20 for item in array.flat]
        return np.array(codes, float).reshape(array.shape)
    if depth < _DEEPEST and isinstance(value, list | tuple | dict):
        items = [
            numbers_in(item, depth + 1) for item in (value.values() if isinstance(value, dict) else value)
        ]
        if parts := [item for item in items if item is not None]:
            even = len({part.shape for part in parts}) == 1
            return np.array(parts) if even else np.concatenate([part.ravel() for part in parts])
    return None


def snapshot(value: Any, depth: int = 0) -> Any:
    """A copy of the data in it. Other objects are shared, since copying them could run the student's code."""
    if isinstance(value, np.ndarray):
        return value.copy("K")
    if is_pandas(value):
        return value.copy()
    if depth < _DEEPEST and type(value) is dict:
        return {key: snapshot(item, depth + 1) for key, item in value.items()}
    if depth < _DEEPEST and (type(value) in (list, tuple) or hasattr(type(value), "_make")):
        return getattr(type(value), "_make", type(value))(snapshot(item, depth + 1) for item in value)
    return value


@dataclass(frozen=True)
class Change:
    """The entries of a value that differ from the plain run's."""

    before: np.ndarray
    after: np.ndarray
    shape: tuple[int, ...] | None  # None if the shape itself differs.
    among: int = 0  # If just the changed rows differ, how many rows there are in all.
    first: int = 0  # The first index at which it differs, along its first axis.

    def has_spread(self, operands: Sequence["Change"]) -> bool:
        """Whether the operation that made it took the changed rows out of their own place."""
        size = sum(operand.after.size for operand in operands)
        if self.shape is not None and self.after.size <= size and self._is_copied_from(operands):
            return False
        if lengths := {operand.among for operand in operands if operand.among}:
            return self.among not in lengths
        if operands:  # They are the changed rows alone, as in a loop over the rows.
            return self.after.size > size
        return not self.among

    def _is_copied_from(self, operands: Sequence["Change"]) -> bool:
        return self._pairs() <= set().union(*map(Change._pairs, operands))

    def _pairs(self) -> set[tuple[int, int]]:
        # By their bits, since NaN equals nothing.
        return set(zip(self.before.view(np.int64).tolist(), self.after.view(np.int64).tolist()))


def change_between(plain: np.ndarray, now: np.ndarray, rows: int) -> Change | None:
    """`rows` is the number of rows that were changed in the input."""
    if plain.shape != now.shape:
        return Change(plain.ravel(), now.ravel(), None)
    if (before := plain.tobytes()) == (after := now.tobytes()):
        return None
    return _change(plain, now, rows) if now.size > _SMALL else _known_change(before, after, now.shape, rows)


@lru_cache(1000)  # A value is read many times in a run, and most values recur in the search's next run.
def _known_change(plain: bytes, now: bytes, shape: tuple[int, ...], rows: int) -> Change | None:
    return _change(np.frombuffer(plain).reshape(shape), np.frombuffer(now).reshape(shape), rows)


def _change(plain: np.ndarray, now: np.ndarray, rows: int) -> Change | None:
    differs = np.asarray(~np.isclose(plain, now, rtol=_ROUNDING, atol=0, equal_nan=True))
    if not differs.any():
        return None
    indices = differs.nonzero() if differs.ndim else ()
    axes = zip(now.shape, (len(set(along.tolist())) for along in indices))
    among = next((n for n, count in axes if count <= rows and (count < n or n == rows > 1)), 0)
    return Change(plain[differs], now[differs], now.shape, among, int(indices[0][0]) if indices else 0)
