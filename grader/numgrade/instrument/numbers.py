"""Taking the numbers out of any value, and telling whether they have moved."""

import zlib
from typing import Any

import numpy as np

from numgrade.runtime.codec import is_pandas

_SCALARS = (float, int, complex, np.number, np.bool_)
_DEEPEST = 20
# Of the largest entry. Rounding moves a leak-free result by 1e-15 or so, and the faintest known leaks by 1e-3.
_NOISE = 1e-8


def numbers_in(value: Any, depth: int = 0) -> np.ndarray | None:
    """Its numbers as floats, in its own shape where it has one. None if it holds no data.

    A complex number gives its two parts. In an array or a table, a text or a date gives a code.
    """
    if type(value) is int:
        return np.array(value if abs(value) < 2**63 else value % 2**63, float)
    if is_pandas(value) and value.ndim == 2 and any(kind.kind not in "biuf" for kind in value.dtypes):
        return np.stack([_of_array(np.asarray(column)) for _, column in value.items()], axis=1)
    if isinstance(value, (*_SCALARS, np.ndarray)) or is_pandas(value):
        return _of_array(np.asarray(value))
    if depth < _DEEPEST and isinstance(value, list | tuple | dict):
        items = value.values() if isinstance(value, dict) else value
        if parts := [part for item in items if (part := numbers_in(item, depth + 1)) is not None]:
            even = len({part.shape for part in parts}) == 1
            return np.array(parts) if even else np.concatenate([part.ravel() for part in parts])
    return None


def flat_numbers(value: Any) -> np.ndarray:
    """The same in one row, which may be empty."""
    numbers = numbers_in(value)
    return np.zeros(0) if numbers is None else numbers.ravel()


def _of_array(array: np.ndarray) -> np.ndarray:
    if array.dtype.kind in "biufMm":
        return array.astype(float)
    if array.dtype.kind == "c":
        return np.stack([array.real, array.imag], axis=-1) if array.imag.any() else array.real.astype(float)
    codes = [
        item.real if isinstance(item, _SCALARS) else zlib.crc32(str(item).encode(errors="replace")) / 2**32
        for item in array.ravel().tolist()
    ]
    return np.array(codes, float).reshape(array.shape)


def entries_moved(before: np.ndarray, after: np.ndarray) -> np.ndarray:
    """For each entry of two arrays of one shape, whether it differs by more than rounding."""
    largest = np.abs(before).max(initial=1e-6, where=np.isfinite(before))
    with np.errstate(all="ignore"):
        same = (np.abs(after - before) <= 2 * _NOISE * largest) | (after == before)
    return np.asarray(~same & ~(np.isnan(before) & np.isnan(after)))


def differ(before: np.ndarray, after: np.ndarray) -> bool:
    """Whether they differ in shape, or anywhere by more than rounding."""
    return before.shape != after.shape or bool(entries_moved(before, after).any())
