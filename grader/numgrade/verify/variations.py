"""Arguments near those of a check's case, with the coincidences that random data avoid."""

from collections.abc import Iterator
from typing import Any

import numpy as np


def variations(args: tuple) -> Iterator[tuple]:
    """No number changes its sign, since a statement often promises one."""
    for i, value in enumerate(args):
        for other in _others(value, args):
            yield (*args[:i], other, *args[i + 1 :])
    for rows in (1, 2):
        yield tuple(value[:rows] if _is_data(value) else value for value in args)


def nudged(args: tuple, size: float) -> tuple:
    """The same problem with other rounding errors: zeros, repeated values and ratios stay as they are."""
    return tuple(value * (1 + size) if _is_data(value) else value for value in args)


def _others(value: Any, args: tuple) -> list[Any]:
    alike = [other for other in args if type(other) is type(value) and other is not value]
    if isinstance(value, bool):
        return [not value]
    if isinstance(value, int):
        return [other for other in (value - 1, value + 1, 2 * value, 1, 2, *alike) if other * value > 0]
    if isinstance(value, float):
        return [0.0, value / 1000, value * 1000, *alike]
    if isinstance(value, list) and value and all(isinstance(item, float) for item in value):
        return [other.tolist() for other in _other_data(np.array(value))]
    return _other_data(value) if _is_data(value) else []


def _other_data(data: np.ndarray) -> list[np.ndarray]:
    others = [data * 1e-6, data * 1e6, data.round(), np.abs(data), data[::-1]]
    # A repeated row; and a constant, a zero and a repeated column.
    for where, filling in ((-1, data[0]), ((..., 0), 1), ((..., -1), 0), ((..., -1), data[..., 0])):
        others.append(data.copy())
        others[-1][where] = filling
    return others + ([data[:, :1]] if data.ndim == 2 else [])


def _is_data(value: Any) -> bool:
    """Arrays of whole numbers are left alone, since they usually name rows."""
    return isinstance(value, np.ndarray) and value.dtype.kind == "f" and value.ndim > 0 and value.size > 0
