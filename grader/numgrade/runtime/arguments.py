"""The arguments of a call: copying them, noticing whether the call altered them, and callables that print."""

import copy
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from functools import cache
from itertools import repeat
from typing import Any

import numpy as np

from numgrade.runtime.codec import is_pandas, offers
from numgrade.runtime.watch import Sighting, Watch

_IMMUTABLE = frozenset({type(None), bool, int, float, str, np.float64, np.int64})


@dataclass(frozen=True)
class Formula:
    """`Formula("lambda lam: np.log(lam) ** 2")` is called like that lambda and shown as its source."""

    source: str

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return _compiled(self.source)(*args, **kwargs)

    def __repr__(self) -> str:
        return self.source


@cache
def _compiled(source: str) -> Any:
    return eval(source, {"np": np})


def mapped(value: Any, change: Callable[[Any], Any]) -> Any:
    """`value` with `change` applied to all that its lists, tuples and dicts hold, but numbers and strings."""
    kind = type(value)
    if kind in _IMMUTABLE:
        return value
    if kind is list or kind is tuple:
        is_flat = _IMMUTABLE.issuperset(map(type, value))
        return kind(value if is_flat else [mapped(item, change) for item in value])
    if kind is dict:
        return {key: mapped(item, change) for key, item in value.items()}
    return change(value)


def copied(value: Any) -> Any:
    """Like `copy.deepcopy`, but several times quicker on arrays, and leaving callables as they are."""
    return mapped(value, copy_of)


def copy_of(value: Any) -> Any:
    if type(value) is np.ndarray:
        return value.copy("K")
    return value if callable(value) else copy.deepcopy(value)


def alike(before: Any, after: Any, rtol: float = 0) -> bool:
    """Whether the data in the two are the same; floats within `rtol` of their array's largest."""
    if before is after:
        return True
    if isinstance(before, np.ndarray):
        if type(after) is not type(before) or before.shape != after.shape:
            return False
        if before.tobytes() == after.tobytes():
            return True
        if not rtol or before.dtype.kind not in "fc":
            return before.dtype.kind == "O" and alike(before.tolist(), after.tolist(), rtol)
        largest = np.abs(before).max(initial=0, where=np.isfinite(before))
        return np.allclose(before, after, 0, rtol * largest, equal_nan=True)
    if isinstance(before, list | tuple):
        same_form = type(after) is type(before) and len(before) == len(after)
        return same_form and all(map(alike, before, after, repeat(rtol)))
    if isinstance(before, dict):
        return isinstance(after, dict) and alike(list(before.items()), list(after.items()), rtol)
    if is_pandas(before):
        return bool(before.equals(after))
    if offers(before, "toarray"):  # A sparse matrix, which scipy may reorder without changing it.
        return offers(after, "toarray") and alike(before.toarray(), after.toarray(), rtol)
    if isinstance(before, float | complex):
        return isinstance(after, float | complex) and alike(np.array(before), np.array(after), rtol)
    if before is None or isinstance(before, int | str | set | np.integer):
        return not isinstance(after, np.ndarray) and not is_pandas(after) and bool(before == after)
    return True  # Iterators and random generators are there to be used up.


class ReadOnly(Watch):
    """Makes the arguments read-only, so that the line that writes to one raises."""

    def around(self, function: Callable, arguments: tuple) -> AbstractContextManager[list[Sighting]]:
        def protect(value: Any) -> None:
            if isinstance(array := value.data if offers(value, "toarray") else value, np.ndarray):
                array.setflags(write=False)

        mapped(arguments, protect)
        return nullcontext([])
