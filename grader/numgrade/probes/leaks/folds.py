"""Leakage in a function that takes `X`, `y` and `folds`, and returns only a CV error."""

from collections.abc import Callable, Sequence

import numpy as np

from numgrade.checks.functions import Case, Function
from numgrade.checks.plain_functions import as_function
from numgrade.probes.leaks.cv_error import assert_only_scored
from numgrade.probes.values import array_from

_FEWEST_ROWS = 14
# The scored rows are in order, so predictions that are merely put back in row order do not look leaky.
_TRAIN, _SCORED, _OTHER = np.r_[0:3, 8:12], np.r_[3:6], np.r_[7, 12:14]
# For a second fold: more rows than the first trains on, and just as many between the same two ends.
_WITH_SCORED = np.r_[_TRAIN, _SCORED], np.r_[0, _SCORED, 9:12]
_MOST_OWN_FOLDS = 3


def assert_folds_held_out(function: Function | Callable, case: Case, part: Sequence[int] = ()) -> None:
    """Each fold is scored by a model that its training rows alone have shaped.

    `case` has `X` and `y` with 14 rows or more, and any other arguments; the probe supplies `folds`.
    It keeps the case's own where they test three rows that none of them trains on. Otherwise it also tries
    the first few alone, since a shortcut may depend on where a fold's rows lie.
    """
    __tracebackhide__ = True
    if len(case["y"]) < _FEWEST_ROWS:
        raise ValueError(f"assert_folds_held_out needs {_FEWEST_ROWS} rows")
    rows, fold = np.arange(len(case["y"])), (_TRAIN, _SCORED)
    function = as_function(function, {**case, "folds": [fold]})

    def assert_held_out(case: Case, scored: np.ndarray, held_out: np.ndarray, read: int = 1) -> None:
        __tracebackhide__ = True
        both = dict.fromkeys(["X", "y"], held_out.tolist())
        assert_only_scored(
            function, case, target="y", scored=scored.tolist(), held_out=both, part=part, read=read
        )

    if "folds" in case:
        trained, tested = (np.concatenate(parts) for parts in zip(*case["folds"]))
        if len(scored := np.setdiff1d(tested, trained)) >= 3:
            assert_held_out(case, scored, np.setdiff1d(rows, trained), read=2)
            return

    assert_held_out({**case, "folds": [fold]}, _SCORED, np.setdiff1d(rows, _TRAIN))
    own = [(train, np.sort(test)) for train, test in case.get("folds", ()) if len(test) >= 3]
    for train, test in own[:_MOST_OWN_FOLDS]:
        assert_held_out({**case, "folds": [(train, test)]}, test, np.setdiff1d(rows, train))

    # A second fold trains on the scored rows, and tests rows of zeros. Without an intercept its own
    # error is then a constant, and any influence comes from a model or a sum that the folds share.
    case = {**case, "X": np.where(np.isin(rows, _OTHER)[:, None], 0, case["X"])}
    changed = case["y"] + np.isin(rows, _SCORED)
    for train in _WITH_SCORED:
        other = (train, _OTHER)
        errors = [
            array_from(function, {**case, "y": y, "folds": [other]}, (), part) for y in (case["y"], changed)
        ]
        for folds in ([other, fold], [fold, other]) if errors[0] == errors[1] else ():
            assert_held_out({**case, "folds": folds}, _SCORED, _SCORED)
