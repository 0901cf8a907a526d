"""The numbers in a result, whatever its shape."""

from collections.abc import Callable
from typing import Any

import numpy as np

from numgrade.checks.comparing import Tolerance
from numgrade.checks.functions import Case, Function, as_function
from numgrade.probes.values import assert_returns


def assert_same_numbers(
    function: Function | Callable, reference: Function | Callable, case: Case, rtol: float = 1e-6
) -> None:
    """The result holds the reference's numbers, in any shape and order.

    For partial credit: work whose one mistake is its layout shows by this that it computes the right thing.
    """
    __tracebackhide__ = True
    expected = reference(**case)
    wanted, got = (np.sort(numbers_in(value)) for value in (expected, as_function(function, case)(**case)))
    if wanted.shape != got.shape or not Tolerance(rtol).accepts(wanted, got).all():
        assert_returns(function, case, expected, rtol=rtol)


def numbers_in(value: Any) -> np.ndarray:
    """Every number in a result, wherever it lies."""
    if isinstance(value, dict):
        value = [value[key] for key in sorted(value, key=repr)]
    if isinstance(value, list | tuple):
        return np.concatenate([np.zeros(0), *map(numbers_in, value)])
    if isinstance(value, np.ndarray) or hasattr(value, "to_numpy"):
        array = np.asarray(value)
        return (
            np.real(array).astype(float).ravel()
            if array.dtype.kind in "biufc"
            else numbers_in(array.tolist())
        )
    return np.array([value] if isinstance(value, int | float) else [], float)
