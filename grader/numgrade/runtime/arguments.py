"""A function's arguments: copying them, and noticing that a call altered them."""

import copy
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import numpy as np

from numgrade.runtime.outcome import Sighting, Watch


def copied(value: Any) -> Any:
    """Like `copy.deepcopy`, but several times quicker on arrays, and leaving callables as they are."""
    kind = type(value)
    if kind is np.ndarray:
        return value.copy()
    if kind is dict:
        return {key: copied(item) for key, item in value.items()}
    if kind in (list, tuple):
        return kind(map(copied, value))
    return value if kind in (int, float, str) or callable(value) else copy.deepcopy(value)


class ReadOnly(Watch):
    """Writing to an argument then raises, on the line that does it."""

    def around(self, function: Callable, arguments: tuple) -> AbstractContextManager[list[Sighting]]:
        lock(arguments)
        return nullcontext([])


def lock(value: Any) -> None:
    if isinstance(value, np.ndarray):
        value.flags.writeable = False
    for item in value if isinstance(value, list | tuple) else ():
        lock(item)


def unchanged(before: Any, after: Any) -> bool:
    if type(before) is not type(after):
        return False
    if isinstance(before, np.ndarray):
        return before.shape == after.shape and before.tobytes() == after.tobytes()
    if isinstance(before, list | tuple):
        return len(before) == len(after) and all(map(unchanged, before, after))
    if isinstance(before, dict):
        return unchanged(list(before.items()), list(after.items()))
    if hasattr(before, "equals"):  # pandas
        return bool(before.equals(after))
    return before == after if isinstance(before, set) else True
