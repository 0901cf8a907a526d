"""Reducing whatever a function returns to plain data, so that no student's object takes part in a comparison."""

import numbers
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

import numpy as np

from numgrade.runtime.outcome import LimitReached

# Ends an endless generator, or a list that holds itself, long before memory does.
_MOST_ITEMS = 500_000
_DEEPEST = 20
ARRAY_TYPES = {"b": "bool", "i": "int64", "u": "int64", "f": "float64", "c": "complex128"}


@dataclass(frozen=True)
class Opaque:
    """Stands for an object that is not data."""

    type_name: str

    def __repr__(self) -> str:
        return f"<{self.type_name}>"


def to_plain(value: object) -> Any:
    """None, bool, int, float, str, numeric arrays, lists and dicts of these; anything else is Opaque."""
    room = _MOST_ITEMS

    def convert(value: Any, depth: int) -> Any:
        nonlocal room
        room -= 1
        if room < 0:
            raise LimitReached("reply_mib")
        if value is None or type(value) in (bool, float, str):
            return value
        if isinstance(value, np.ma.MaskedArray):
            value = np.ma.filled(value.astype(float), np.nan)
        if isinstance(value, np.ndarray | np.generic | complex) or hasattr(type(value), "to_numpy"):
            array = np.asarray(value)
            if array.dtype.kind in ARRAY_TYPES and (array.ndim or array.dtype.kind == "c"):
                return array.astype(ARRAY_TYPES[array.dtype.kind], order="C")
            return convert(array.tolist() if array.dtype != np.longdouble else float(array), depth + 1)
        if isinstance(value, numbers.Integral):
            return int(value) if abs(int(value)) < 2**63 else Opaque("huge int")
        if isinstance(value, numbers.Real | Decimal):
            return float(value)
        if isinstance(value, str):
            return str.__str__(value)
        if depth < _DEEPEST and isinstance(value, Mapping):
            return {_key(key): convert(item, depth + 1) for key, item in value.items()}
        if depth < _DEEPEST and isinstance(value, Iterable) and not hasattr(value, "toarray"):
            items = [convert(item, depth + 1) for item in value]
            return sorted(items, key=repr) if isinstance(value, set | frozenset) else items
        return Opaque(type(value).__name__)

    return convert(value, 0)


def _key(key: object) -> bool | int | float | str:
    plain = key.item() if isinstance(key, np.generic) else key
    return plain if isinstance(plain, bool | int | float | str) else repr(plain)
