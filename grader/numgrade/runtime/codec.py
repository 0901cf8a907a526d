"""Turning the student's values into plain data, so that none of their objects takes part in a comparison.

`encode` makes a tree of lists, dicts, numbers, strings and bytes, which can cross the process boundary.
`decode` trusts nothing in it. Arrays keep their dtype and memory order, and pandas objects their labels.
"""

import numbers
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache
from typing import Any

import numpy as np

from numgrade.runtime.outcome import LimitReached

# Ends an endless generator, or a list that holds itself, long before memory does.
_MOST_ITEMS = 500_000
_DEEPEST = 20
_DTYPE = re.compile(r"[<>|](b1|[iu][1248]|f[248]|c8|c16|[Mm]8\[\w+\])")
_SCALARS = frozenset({type(None), bool, float})


@dataclass(frozen=True)
class Handle:
    """Stands for an object that is not data, and stays where it is. Number 0 leads nowhere."""

    number: int
    type_name: str

    def __repr__(self) -> str:
        return f"<{self.type_name}>"


def nowhere(value: object) -> Handle:
    """A handle that names the type of `value`, and does not keep it."""
    return Handle(0, type(value).__name__)


def offers(value: object, attribute: str) -> bool:
    """Whether its class has `attribute`. That tells a table or a sparse matrix, with no library imported."""
    return _class_has(type(value), attribute)


_class_has: Callable[[type, str], bool] = lru_cache(256)(hasattr)


def is_pandas(value: object) -> bool:
    return offers(value, "iloc")


def raw_parts(array: np.ndarray) -> list | None:
    """Its dtype, shape, memory order and bytes, where these say all that it holds."""
    if not (dtype := _name_of(array.dtype)):
        return None
    order: Any = "F" if array.ndim > 1 and array.flags.fnc else "C"
    return [dtype, list(array.shape), order, array.tobytes(order)]


@lru_cache(64)
def _name_of(dtype: np.dtype) -> str:
    return dtype.str if _DTYPE.fullmatch(dtype.str) else ""


def plain(value: object) -> Any:
    """A copy made of None, bool, int, float, complex, str, numeric arrays, lists and dicts of these, and handles."""
    return decode(encode(value, labels=False))


def encode(value: object, keep: Callable[[Any], Handle] = nowhere, labels: bool = True) -> Any:
    """`value` as a tree of plain data. `keep` gives the handle of each object that is not data."""
    room = _MOST_ITEMS

    def tree(value: Any, depth: int) -> Any:
        nonlocal room
        room -= 1
        if room < 0:
            raise LimitReached("reply_mib")
        kind, depth = type(value), depth + 1
        if depth >= _DEEPEST or kind is Handle:
            return handle_of(value)
        if _is_scalar(value):
            return value
        if kind is list or kind is tuple:
            return sequence(value, depth)
        if kind is np.ndarray and value.ndim and (parts := raw_parts(value)):
            return {"array": parts}
        if issubclass(kind, numbers.Integral):
            return int(value) if abs(int(value)) < 2**63 else {"handle": [0, "huge int"]}
        if issubclass(kind, (numbers.Real, Decimal)):
            return float(value)
        if issubclass(kind, complex):
            return {"complex": [float(value.real), float(value.imag)]}
        if issubclass(kind, str):
            return str.encode(value, errors="replace").decode()
        if labels and is_pandas(value):
            return {"table": [tree(part, depth) for part in _table_parts(value)]}
        if issubclass(kind, (np.ndarray, np.generic)) or offers(value, "to_numpy"):
            return tree(_simpler_array(value), depth)
        if issubclass(kind, Mapping):
            return {"dict": [[_key(key), tree(item, depth)] for key, item in value.items()]}
        if issubclass(kind, (set, frozenset)):
            return {"set": sorted((tree(item, depth) for item in value), key=repr)}
        # A sparse matrix and an ensemble of models can be iterated, but are no lists.
        if issubclass(kind, Iterable) and not offers(value, "toarray") and not offers(value, "fit"):
            return sequence(value, depth)
        return handle_of(value)

    def sequence(value: Iterable, depth: int) -> Any:
        items = [tree(item, depth) for item in value]
        return {"tuple": items} if isinstance(value, tuple) else items

    def handle_of(value: Any) -> dict:
        handle = value if type(value) is Handle else keep(value)
        return {"handle": [handle.number, handle.type_name]}

    return tree(value, 0)


def decode(tree: Any, found: Callable[[Handle], Any] = lambda handle: handle, exact: bool = False) -> Any:
    """The value of an encoded `tree`, with each handle passed through `found`. A bad tree raises ValueError.

    Tuples and sets become lists, unless `exact`.
    """
    try:
        return _value(tree, found, exact)
    except (AttributeError, LookupError, OverflowError, RecursionError, TypeError) as error:
        raise ValueError("not plain data") from error


def _value(tree: Any, found: Callable[[Handle], Any], exact: bool) -> Any:
    kind = type(tree)
    if kind is list:
        return [_value(item, found, exact) for item in tree]
    if kind is not dict and (kind is str or _is_scalar(tree)):
        return tree
    ((tag, parts),) = tree.items()
    if tag == "array":
        return _array(*parts)
    if tag == "dict":
        return {_tuples(key): _value(item, found, exact) for key, item in parts}
    if tag == "handle":
        return found(Handle(int(parts[0]), str(parts[1])[:100]))
    items = [_value(item, found, exact) for item in parts]
    if tag == "complex":
        return complex(*map(float, items))
    if tag == "table":
        return _table(*items)
    collection = {"tuple": tuple, "set": set}[tag]
    return collection(items) if exact else items


def _is_scalar(value: Any) -> bool:
    return type(value) in _SCALARS or (type(value) is int and abs(value) < 2**63)


def _simpler_array(value: Any) -> Any:
    """One step towards an array that `_DTYPE` allows, or else lists and scalars."""
    if isinstance(value, np.ma.MaskedArray):
        return np.ma.filled(value.astype(float), np.nan)
    array = np.asarray(value)
    if array.dtype.kind in "fc" and not _name_of(array.dtype):  # Extended precision.
        array = array.astype(float if array.dtype.kind == "f" else complex)
    return array if array.ndim and _name_of(array.dtype) else array.tolist()


def _array(dtype: str, shape: list[int], order: Any, content: bytes) -> np.ndarray:
    array = np.frombuffer(content, _dtype_named(dtype)).reshape(shape, order=order)
    # An empty array can claim any number of rows, and reading those would take for ever.
    if not array.size and (array.ndim > 2 or max(array.shape) > 10_000):
        raise ValueError("not plain data")
    return array.copy(order)


@lru_cache(64)
def _dtype_named(name: str) -> np.dtype:
    if not _DTYPE.fullmatch(name):
        raise ValueError("not plain data")
    return np.dtype(name)


def _key(key: Any) -> Any:
    """A dict's key or a table's label: a scalar, a list for a tuple, and otherwise its text."""
    if isinstance(key, tuple):
        return [_key(part) for part in key]
    if key is None or isinstance(key, str | numbers.Real | np.bool_):
        return tree if not isinstance(tree := encode(key), dict) else str(key)
    return str(key)


def _tuples(key: Any) -> Any:
    return tuple(map(_tuples, key)) if type(key) is list else decode(key)


def _table_parts(table: Any) -> list:
    def values(part: Any) -> Any:
        if isinstance(part.dtype, np.dtype) and part.dtype.kind != "O":
            return part.to_numpy()
        return [np.nan if missing else _key(item) for item, missing in zip(part, part.isna())]

    def axis(index: Any) -> list:
        return [[values(index.get_level_values(i)), _key(name)] for i, name in enumerate(index.names)]

    if table.ndim == 1:
        return [[values(table)], axis(table.index), None, _key(table.name)]
    columns = [values(table.iloc[:, j]) for j in range(table.shape[1])]
    return [columns, axis(table.index), axis(table.columns), None]


def _table(columns: list, index: list, header: list | None, name: Any) -> Any:
    import pandas as pd  # Only now: most work returns none.

    def axis(levels: list) -> Any:
        parts = [pd.Index(values, name=_tuples(name)) for values, name in levels]
        return parts[0] if len(parts) == 1 else pd.MultiIndex.from_arrays(parts)

    if header is None:
        return pd.Series(columns[0], axis(index), name=_tuples(name))
    return pd.DataFrame(dict(enumerate(columns)), axis(index)).set_axis(axis(header), axis=1)
