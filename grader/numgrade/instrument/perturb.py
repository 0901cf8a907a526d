"""Perturbing a value by a relative `dose`, to learn whether the result depends on it."""

from contextlib import suppress
from typing import Any

import numpy as np

from numgrade.runtime.codec import offers

# In place of a dose: flip the signs of one row and column, which keeps every norm and eigenvalue.
MIRROR = -1.0


def perturb_gram(matrix: Any, dose: float) -> None:
    """Shrink the off-diagonal entries in place, which keeps the matrix symmetric and positive definite."""
    with suppress(TypeError, ValueError):  # What cannot be written to gives no evidence.
        if isinstance(matrix, list | tuple):
            for i, row in enumerate(matrix):
                row[:] = [value * float(_gram_factor(i, j, dose)) for j, value in enumerate(row)]
        elif hasattr(matrix, "toarray"):  # Sparse.
            matrix.data *= 1 - max(dose, 0)
        else:
            array = np.asarray(matrix)
            array.flags.writeable = True
            rows, columns = np.indices(array.shape[-2:])
            array *= _gram_factor(rows, columns, dose)


def _gram_factor(row: Any, column: Any, dose: float) -> Any:
    return 1 - 2 * ((row == 1) != (column == 1)) if dose == MIRROR else 1 - dose * (row != column)


def perturbed_copy(value: Any, dose: float) -> Any:
    """An argument with its floating-point data changed. The caller's own arrays stay as they were."""
    if offers(value, "to_numpy"):
        value = value.to_numpy()
    if isinstance(value, np.ndarray):
        return (
            value * _factors(value.shape, dose).astype(value.dtype)
            if value.dtype.kind == "f"
            else value.copy()
        )
    if type(value) is dict:
        return {key: perturbed_copy(item, dose) for key, item in value.items()}
    if type(value) is list and value and all(isinstance(item, float) for item in value):
        return perturbed_copy(np.array(value), dose).tolist()
    if type(value) in (list, tuple):
        return type(value)(perturbed_copy(item, dose) for item in value)
    return value


def perturb_result(value: Any, dose: float) -> None:
    """Change what a routine returns, in place. Numbers cannot be, which is why arguments are perturbed too."""
    if isinstance(value, np.ndarray) and value.flags.writeable and value.size:
        if value.dtype.kind == "f":
            value *= _factors(value.shape, dose / 3)  # The arguments' own factors would cancel in an inverse.
        elif value.dtype.kind in "iu" and dose > 0.1:
            value[...] = (value + 1) % (abs(value).max() + 1)  # Still valid as row numbers.
    elif isinstance(value, list | tuple | dict):
        for item in value.values() if isinstance(value, dict) else value:
            perturb_result(item, dose)


def _factors(shape: tuple[int, ...], dose: float) -> np.ndarray:
    # Uneven, since a common factor cancels from a ratio or from both sides of an equation.
    return np.asarray(1 + dose * np.abs(np.cos(np.arange(np.prod(shape)) ** 2.0)).reshape(shape))
