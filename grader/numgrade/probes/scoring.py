"""Leakage where only an error is returned.

A mean squared error is a parabola in each scored target, with its lowest point at that row's prediction.
So its slope there reveals the prediction, which no other held-out value may move.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import reduce
from operator import getitem
from typing import Any

import numpy as np

from numgrade.checks.functions import Case, Function, as_function
from numgrade.checks.marking import wrong_result
from numgrade.model.messages import say
from numgrade.probes.leakage import NOISE, leak_found, what_moved
from numgrade.probes.locating import Leak
from numgrade.probes.perturbing import Perturbation
from numgrade.probes.values import array_from


def assert_only_scored(
    function: Function | Callable,
    case: Case,
    *,
    target: str,
    scored: Sequence[int],
    held_out: Mapping[str, Sequence[int]],
    part: Sequence[int] = (),
) -> None:
    """The rows `scored` of the argument `target` are compared with predictions that no held-out value moves.

    The result, or its `part`, is their mean squared error. `held_out` gives each argument's held-out
    rows, the scored ones among them. Score three rows or more, and train on none of them: use one fold.
    """
    __tracebackhide__ = True
    function = as_function(function, case)
    error = _Error(function, case, target, part)
    row, *others = scored
    if not error.is_parabola(row):
        message = say(
            "The error that %(name)s returns does not behave like a mean squared error.", name=function.name
        )
        raise wrong_result(function, case, message, function.run(case).value)

    forbidden = {name: np.setdiff1d(rows, [row]) for name, rows in held_out.items()}
    if not any(error.moves(row, name, rows) for name, rows in forbidden.items()):
        return
    moved = {
        name: np.array([r != row and error.moves(row, name, np.array([r])) for r in range(len(case[name]))])
        for name in held_out
    }
    hits = {name: rows[moved[name][rows]] for name, rows in forbidden.items()}
    if not any(map(len, hits.values())):
        hits = {name: rows if error.moves(row, name, rows) else rows[:0] for name, rows in forbidden.items()}
    only_scored = all(set(rows) <= set(others) for rows in hits.values())
    if only_scored and error.mixes_residuals(row, others, set(held_out) - {target}):
        message = say(
            "The error that %(name)s returns does not behave like a mean squared error.", name=function.name
        )
        raise wrong_result(function, case, message, function.run(case).value)

    name = max(hits, key=lambda name: len(hits[name]))
    output = say("the prediction that is compared with %(target)s", target=f"{target}[{row}]")
    caption = what_moved(name, hits[name], output)
    inputs = []
    for name, rows in forbidden.items():
        moved[name][hits[name]] = True
        allowed = ~np.isin(np.arange(len(case[name])), [*rows, row] if name == target else rows)
        inputs.append(
            {
                "name": name,
                "allowed": [allowed.astype(int).tolist()],
                "moved": [moved[name].astype(int).tolist()],
            }
        )
    data = {"inputs": inputs, "outputs": [str(row)], "timeline": False, "folds": []}
    raise leak_found(function, error.leak(row, name, hits[name]), caption, data)


class _Error:
    def __init__(self, function: Function, case: Case, target: str, part: Sequence[int]) -> None:
        self._function, self._case, self._target, self._part = function, case, target, part
        self._step = float(np.std(case[target])) or 1.0
        self._perturbations: dict[str, Perturbation] = {}
        self._slopes: dict[int, float] = {}

    def is_parabola(self, row: int) -> bool:
        """Also false for a result that is random, or whose score is an RMSE, an MAE or an R²."""
        values = [self._at(self._case, *[row] * steps) for steps in range(4)]
        self._slopes[row] = values[1] - values[0]
        noise = NOISE.rtol * np.abs(values).max()
        return bool(np.diff(values, 2)[0] > 1e3 * noise and abs(np.diff(values, 3)[0]) <= noise)

    def moves(self, row: int, name: str, rows: np.ndarray) -> bool:
        case = self._changed(name, rows)
        return self._has_other_slope(row, self._at(case), self._at(case, row))

    def leak(self, row: int, name: str, rows: np.ndarray) -> Leak:
        def moved(_: list[Any], after: list[Any]) -> bool:
            here, there = (float(reduce(getitem, self._part, result)) for result in after)
            return self._has_other_slope(row, here, there)

        plain, changed = self._case, self._changed(name, rows)
        pairs = [(plain, changed), (self._stepped(plain, row), self._stepped(changed, row))]
        return Leak(pairs, name, rows.tolist(), moved)

    def _has_other_slope(self, row: int, here: float, there: float) -> bool:
        slope = self._slopes[row]
        return abs(there - here - slope) > NOISE.rtol * max(abs(here), abs(there), abs(slope))

    def mixes_residuals(self, row: int, others: Sequence[int], features: set[str]) -> bool:
        """Whether leak-free predictions, wrongly scored, explain how the scored rows affect each other."""
        case = self._case

        def bend(i: int, j: int) -> float:
            return self._at(case, i, j) - self._at(case, i) - self._at(case, j) + self._at(case)

        def interact(name: str) -> bool:
            # With equal targets it makes no difference which prediction is compared with which.
            level = np.array(case[self._target], float)
            level[list(others)] = level[row]
            changes = [
                self._changed(name, np.array(rows, int)) for rows in ([], [row], others, [row, *others])
            ]
            neither, one, other, both = (self._at({**change, self._target: level}) for change in changes)
            return abs(both - one - other + neither) > NOISE.rtol * max(neither, one, other, both)

        coupling = np.array([bend(row, j) for j in others]) / bend(row, row)
        squared_mean = np.allclose(coupling, 1)
        # Centring the targets by their own mean, which is a leak, looks the same but for the features.
        variance = np.allclose(coupling, -1 / len(others)) and any(map(interact, features))
        # Predictions in another order, or a column minus a row, which pairs every target with every one.
        mismatched = np.allclose(coupling, 0) and not any(map(interact, features))
        return bool(squared_mean or variance or mismatched)

    def _changed(self, name: str, rows: np.ndarray) -> Case:
        if name not in self._perturbations:
            self._perturbations[name] = Perturbation(self._case[name])
        return {**self._case, name: self._perturbations[name].on(rows)}

    def _at(self, case: Case, *stepped: int) -> float:
        return float(array_from(self._function, self._stepped(case, *stepped), (), self._part))

    def _stepped(self, case: Case, *stepped: int) -> Case:
        """The case, with one step added to the target for each time that a row is named."""
        targets: Any = case[self._target] + self._step * np.bincount(
            np.array(stepped, int), minlength=len(case[self._target])
        )
        return {**case, self._target: targets}
