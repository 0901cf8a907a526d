"""Judging random results by their distribution, where the statement leaves open how they are drawn."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from numgrade.checks.api import fail, wrong_result
from numgrade.checks.comparing import numbers, result_of, wrong_shape
from numgrade.checks.functions import Case, Function
from numgrade.checks.plain_functions import as_function
from numgrade.model.messages import say
from numgrade.probes.values import answer_of

FALSE_ALARMS = 1e-6
_MOST_ENTRIES = 12


def assert_same_distribution(
    function: Function | Callable,
    reference: Function | Callable,
    case: Case | Callable[[int], Case],
    draws: int = 1000,
) -> None:
    """Over `draws` calls, the results are distributed like the reference's.

    Right work fails at most once in a million runs. Where the function takes a seed or a generator,
    let `case` be a function of the call's number.
    """
    __tracebackhide__ = True
    case_of = case if callable(case) else lambda _: case
    function = as_function(function, case_of(0))
    expected = [numbers(answer_of(reference, case_of(i), i)) for i in range(draws, 2 * draws)]
    if any(draw is None or draw.shape != expected[0].shape for draw in expected):  # type: ignore[union-attr]
        raise ValueError("the reference must return numbers of one shape")
    got = []
    for i in range(draws):
        value = function.value(case_of(i), seed=i)
        if problem := wrong_shape(value, np.shape(expected[0]), result_of(function.name)):  # type: ignore[arg-type]
            raise wrong_result(function, case_of(i), problem, value)
        got.append(numbers(value))
    wanted, theirs = _statistics(expected), _statistics(got)
    # Two samples of n from one distribution are d apart with probability at most e·exp(−n·d²)
    # (Wei and Dudley, 2012), and each statistic gets an equal share of the false alarms.
    allowed = math.sqrt(math.log(math.e * len(wanted) / FALSE_ALARMS) / draws)
    if allowed > 0.5:
        raise ValueError(f"{draws} draws can show almost nothing; give 100 or more")
    if any(_distance(a, b) > allowed for a, b in zip(wanted, theirs)):
        message = say(
            "The results of %(name)s are not distributed as they should be.",
            name=function.name,
        )
        fail(function, case_of(0), message)


def _statistics(draws: list[Any]) -> list[np.ndarray]:
    """Some entries, and summaries that show how the entries of one result go together."""
    table = np.nan_to_num(np.reshape(draws, (len(draws), -1)), nan=1e150, posinf=1e150, neginf=-1e150)
    width = table.shape[1]
    entries = list(table.T[np.unique(np.linspace(0, width - 1, min(width, _MOST_ENTRIES)).astype(int))])
    if width < 2:
        return entries
    distinct = (np.diff(np.sort(table), axis=1) != 0).sum(axis=1)
    summaries = table.mean(axis=1), table.std(axis=1), table.min(axis=1), table.max(axis=1)
    return [*entries, *summaries, distinct, np.abs(np.diff(table)).mean(axis=1)]


def _distance(a: np.ndarray, b: np.ndarray) -> float:
    """Kolmogorov's, where values that differ by rounding alone count as equal."""
    a, b = np.sort(a), np.sort(b)
    slack = 1e-9 * np.median(np.abs(a)) + 1e-12
    ahead = [
        np.searchsorted(x, x, "right") - np.searchsorted(y, x + slack, "right") for x, y in ((a, b), (b, a))
    ]
    return float(np.max(ahead)) / len(a)
