"""Splits and CV curves, which are compared like other values but are best shown as pictures."""

from collections.abc import Callable
from typing import Any

import numpy as np

from numgrade.checks.api import wrong_result
from numgrade.checks.comparing import Tolerance, is_sequence, numbers, result_of, wrong_type
from numgrade.checks.functions import Case, Function
from numgrade.checks.plain_functions import as_function
from numgrade.model.findings import CheckFailed, Example, Finding, Picture
from numgrade.model.messages import Message, say
from numgrade.probes.leaks.locating import located_split, show_rows

Splits = list[tuple[list[int], list[int]]]
_MOST_DRAWN = 20


def splits_from(function: Function | Callable, case: Case) -> Splits:
    """The result as (train, test) lists of row numbers, each sorted. Fails the check if it is anything else."""
    __tracebackhide__ = True
    function = as_function(function, case)
    got = function(**case)
    splits = _as_splits(got)
    if splits is None:
        wanted = say("a sequence of (train, test) pairs of row numbers")
        raise wrong_result(function, case, wrong_type(result_of(function.name), got, wanted), got)
    return splits


def assert_splits_held_out(function: Function | Callable, case: Case, gap: int | None = None) -> None:
    """No split trains on a row that it tests.

    With a `gap`, the rows are in time order, and training also ends that many rows before the test part.
    """
    __tracebackhide__ = True
    function = as_function(function, case)
    for number, (train, test) in enumerate(splits_from(function, case), 1):
        if not (train and test) or test[-1] < train[0]:  # The parts may merely have changed places.
            continue
        seen = [row for row in train if (row in test if gap is None else row >= test[0] - gap)]
        if seen:
            message = say(
                "Split %(number)s tests rows %(test)s, so it must not train on rows %(seen)s.",
                number=number,
                test=_listed(test),
                seen=_listed(seen),
            )
            finding = Finding("leak", message, function.name, example=Example(function.show(case)))
            raise CheckFailed(located_split(finding, function, case, train, test))


def assert_same_splits(function: Function | Callable, case: Case, expected: Any) -> None:
    """The result has the (train, test) pairs of `expected`, in that order. Within a part, order is free."""
    __tracebackhide__ = True
    function = as_function(function, case)
    got, wanted = splits_from(function, case), _as_splits(list(expected))
    if wanted is None:
        raise ValueError("expected must be a sequence of (train, test) pairs")
    if got == wanted:
        return
    n = 1 + max(row for split in wanted for part in split for row in part)
    drawn = [[[row for row in part if 0 <= row < n] for part in split] for split in got[:_MOST_DRAWN]]
    data = {"n": n, "got": drawn, "expected": [list(split) for split in wanted[:_MOST_DRAWN]]}
    message = say("%(name)s does not return the splits that the statement describes.", name=function.name)
    raise wrong_result(
        function, case, message, got, wanted, Picture("splits", _first_difference(wanted, got), data)
    )


def cv_curve(
    lams: Any, expected_lam: float, expected_errors: Any, got_lam: Any, got_errors: Any
) -> Picture | None:
    """A picture of both CV curves and choices, if the student's can be drawn and differs."""
    errors, choice = numbers(got_errors), numbers(got_lam)
    if (
        errors is None
        or choice is None
        or errors.shape != np.shape(lams)
        or choice.ndim
        or not 0 < choice < np.inf
    ):
        return None
    same_curve = Tolerance().accepts(np.asarray(expected_errors), errors).all()
    same_choice = np.isclose(choice, expected_lam, atol=0)
    if len(lams) < 3 or (same_curve and same_choice):
        return None
    choices = {"got": f"{choice:.3g}", "expected": f"{expected_lam:.3g}"}
    caption = say(
        "Your CV curve differs from the expected one. You chose lam = %(got)s; the expected choice is %(expected)s.",
        **choices,
    )
    if same_curve:
        caption = say("Your CV curve is right, but you chose lam = %(got)s, not %(expected)s.", **choices)
    if same_choice:
        caption = say(
            "Your CV curve differs from the expected one, though both are least at lam = %(got)s.", **choices
        )
    order = np.argsort(lams)
    data = {
        "lams": np.asarray(lams)[order].tolist(),
        "got": [error if np.isfinite(error) else None for error in errors[order].tolist()],
        "expected": np.asarray(expected_errors)[order].tolist(),
        "got_lam": float(choice),
        "expected_lam": float(expected_lam),
    }
    return Picture("curve", caption, data)


def _as_splits(value: Any) -> Splits | None:
    if not is_sequence(value) or not all(is_sequence(pair) and len(pair) == 2 for pair in value):
        return None
    splits = [(_as_rows(train), _as_rows(test)) for train, test in value]
    valid = [(train, test) for train, test in splits if train is not None and test is not None]
    return valid if len(valid) == len(splits) else None


def _as_rows(part: Any) -> list[int] | None:
    rows = numbers(part)
    if rows is None or rows.ndim != 1 or np.asarray(part).dtype.kind == "b":
        return None
    listed = rows.tolist()
    return sorted(map(int, listed)) if all(row.is_integer() and abs(row) < 1e9 for row in listed) else None


def _first_difference(expected: Splits, got: Splits) -> Message:
    for number, (right, theirs) in enumerate(zip(expected, got), 1):
        if right != theirs:
            train, test, right_train, right_test = map(_listed, (*theirs, *right))
            return say(
                "Your split %(number)s trains on rows %(train)s and tests %(test)s; "
                "it should train on %(right_train)s and test %(right_test)s.",
                number=number,
                train=train,
                test=test,
                right_train=right_train,
                right_test=right_test,
            )
    return say("The number of splits is %(got)s, not %(expected)s.", got=len(got), expected=len(expected))


def _listed(rows: list[int]) -> str:
    return f"[{show_rows(np.array(rows))[:80]}]"
