"""Leakage where only an error is returned.

A mean squared error is a parabola in each scored target, with its lowest point at that row's prediction.
So its slope there reveals the prediction, which no other held-out value may move.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import reduce
from operator import getitem
from typing import Any

import numpy as np

from numgrade.checks.api import wrong_result
from numgrade.checks.functions import Case, Function
from numgrade.checks.plain_functions import as_function
from numgrade.model.findings import CheckFailed
from numgrade.model.messages import say
from numgrade.probes.leaks.dependence import input_picture, leak_found, what_moved
from numgrade.probes.leaks.locating import Leak
from numgrade.probes.leaks.perturbation import DIRECTIONS, Perturbation
from numgrade.probes.values import array_from

# Of the error. A slope is a small part of an error that outliers swell, so this is finer than for an output.
_ROUNDING = 1e-10


def assert_only_scored(
    function: Function | Callable,
    case: Case,
    *,
    target: str,
    scored: Sequence[int],
    held_out: Mapping[str, Sequence[int]],
    part: Sequence[int] = (),
    read: int = 1,
) -> None:
    """The rows `scored` of the argument `target` are compared with predictions that no held-out value moves.

    The result, or its `part`, is their mean squared error. `held_out` gives each argument's held-out
    rows, the scored ones among them. Score three rows or more, and train on none of them: use one fold.
    The predictions of the first `read` scored rows are watched, so put any outliers first.
    """
    __tracebackhide__ = True
    function = as_function(function, case)
    for row in scored[:read]:
        forbidden = {name: np.setdiff1d(rows, [row]) for name, rows in held_out.items()}
        prediction = _Prediction(function, case, target, part, row)
        if prediction.slope and not any(prediction.moves(forbidden, way) for way in DIRECTIONS):
            continue
        if hit := prediction.leak_among(forbidden, np.setdiff1d(scored, [row])):
            raise prediction.verdict(*hit, forbidden)
        message = say(
            "The error that %(name)s returns does not behave like a mean squared error.", name=function.name
        )
        raise wrong_result(function, case, message, function.run(case).value)


def part_of(result: Any, part: Sequence[int]) -> float:
    return float(reduce(getitem, part, result))


def _slopes_differ(*errors: float) -> bool:
    """From the errors before and after a step, on one case and then on another."""
    return not abs(np.dot(errors, [1, -1, -1, 1])) <= 10 * _ROUNDING * np.abs(errors).max()


class _Prediction:
    """One scored row's prediction, as the error's slope in that row's target reveals it."""

    def __init__(self, function: Function, case: Case, target: str, part: Sequence[int], row: int) -> None:
        __tracebackhide__ = True
        self._function, self._case, self._target, self._part, self._row = function, case, target, part, row
        # Small steps towards the middle leave the targets' range and tails as they are.
        targets = np.sort(np.asarray(case[target]))
        low, middle, high = targets[np.arange(1, 4) * len(targets) // 4]
        self._step = float(np.copysign((high - low) / 8 or 1, middle - np.asarray(case[target])[row]))
        self._perturbations: dict[tuple[str, int], Perturbation] = {}
        self._errors = self._at(case), self._at(case, row)
        self.slope = self._errors[1] - self._errors[0]

    def moves(self, rows: Mapping[str, np.ndarray], direction: int) -> bool:
        __tracebackhide__ = True
        case = self._changed(rows, direction)
        return _slopes_differ(*self._errors, self._at(case), self._at(case, self._row))

    def leak_among(
        self, forbidden: Mapping[str, np.ndarray], scored: np.ndarray
    ) -> tuple[str, np.ndarray, int] | None:
        """An argument, rows and a direction that move the slope in a way that no wrong score explains."""
        __tracebackhide__ = True
        # A row that is not even scored has no business in a mean squared error.
        for name, rows in forbidden.items():
            unscored = np.setdiff1d(rows, scored)
            for way in DIRECTIONS if len(unscored) else ():
                if self.moves({name: unscored}, way) and self._can_be_parabola(
                    {name: unscored}, way, forbidden
                ):
                    return name, unscored, way
        # Scored rows also affect each other through a median, a trimmed mean or a variance.
        curvature = self._curvature(self._case)
        for name in sorted(forbidden, key=lambda name: name != self._target) if curvature else ():
            rows = forbidden[name]
            for way in DIRECTIONS:
                if self.moves({name: rows}, way):
                    same = np.isclose(self._curvature(self._changed({name: rows}, way)), curvature, 1e-3, 0)
                    if same and not self._mixes_residuals(name, scored, set(forbidden) - {self._target}):
                        return name, rows, way
        return None

    def verdict(
        self, name: str, rows: np.ndarray, way: int, forbidden: Mapping[str, np.ndarray]
    ) -> CheckFailed:
        """Narrow a hit down to single rows, for the message and the picture."""
        __tracebackhide__ = True
        row, every = self._row, np.arange(len(self._case[name]))
        moved = np.array([r != row and self.moves({name: np.array([r])}, way) for r in every])
        singles = forbidden[name][moved[forbidden[name]]]
        moved[rows] |= not len(singles)  # It can take several rows together, as with a median.
        rows = singles if len(singles) else rows
        output = say("the prediction that is compared with %(target)s", target=f"{self._target}[{row}]")
        caption = what_moved(name, rows, output)
        allowed = ~np.isin(every, forbidden[name]) & ((every != row) | (name != self._target))
        data = {
            "inputs": [input_picture(name, allowed[None], moved[None])],
            "outputs": [str(row)],
            "timeline": False,
            "folds": [],
        }
        changed = self._changed({name: rows}, way)
        leak = Leak(self._case, changed, name, rows.tolist(), lambda result: part_of(result, self._part))
        return leak_found(self._function, leak, caption, data)

    def _can_be_parabola(
        self, rows: Mapping[str, np.ndarray], way: int, forbidden: Mapping[str, np.ndarray]
    ) -> bool:
        """A bound that comes from all the targets bends the parabola, so look where no prediction meets one.

        That is with `rows` changed, and with a training row's features in the place of every held-out row's.
        """
        __tracebackhide__ = True
        case = dict(self._changed(rows, way))
        if self._curvature(case):
            return True
        for name in set(forbidden) - {self._target}:
            every = np.arange(len(case[name]))
            held_out = np.isin(every, [self._row, *forbidden[name]])
            case[name] = np.take(case[name], np.where(held_out, held_out.argmin(), every), axis=0)
        return bool(self._curvature(case))

    def _curvature(self, case: Case) -> float:
        """0 for anything but a parabola: a result that is random, or an RMSE, an MAE or an R²."""
        __tracebackhide__ = True
        errors = [self._at(case, *[self._row] * steps) for steps in range(5)]
        bends, noise = np.diff(errors, 2), _ROUNDING * np.abs(errors).max()
        return (
            float(bends[0]) if bends[0] > 100 * noise and np.ptp(bends) <= min(noise, 1e-4 * bends[0]) else 0
        )

    def _mixes_residuals(self, moved_by: str, others: np.ndarray, features: set[str]) -> bool:
        """Whether leak-free predictions, wrongly scored, explain how the scored rows affect each other."""
        __tracebackhide__ = True
        case, row = self._case, self._row

        def bend(j: int) -> float:
            return self._at(case, row, j) - self._at(case, j) - self.slope

        def interact(name: str) -> bool:
            # With equal targets it makes no difference which prediction is compared with which.
            level = np.array(case[self._target], float)
            level[others] = level[row]
            changes = [
                self._changed({name: np.array(r, int)}, 1) for r in ([], [row], others, [row, *others])
            ]
            neither, one, other, both = (self._at({**change, self._target: level}) for change in changes)
            return abs(both - one - other + neither) > 100 * _ROUNDING * max(neither, one, other, both)

        if moved_by != self._target and not any(map(interact, features)):
            # Predictions in another order, or a column minus a row, which pairs every target with every one.
            return True
        coupling = np.array([bend(j) for j in others]) / bend(row)
        squared_mean = np.allclose(coupling, 1)
        # Centring the targets by their own mean, which is a leak, looks the same but for the features.
        variance = np.allclose(coupling, -1 / len(others)) and any(map(interact, features))
        return bool(squared_mean or variance)

    def _changed(self, rows: Mapping[str, np.ndarray], direction: int) -> Case:
        for name in rows:
            if (name, direction) not in self._perturbations:
                self._perturbations[name, direction] = Perturbation(self._case[name], direction)
        return {**self._case, **{name: self._perturbations[name, direction].on(rows[name]) for name in rows}}

    def _at(self, case: Case, *stepped: int) -> float:
        __tracebackhide__ = True
        return float(array_from(self._function, self._stepped(case, *stepped), (), self._part))

    def _stepped(self, case: Case, *stepped: int) -> Case:
        """The case, with one step added to the target for each time that a row is named."""
        steps = np.bincount(np.array(stepped, int), minlength=len(case[self._target]))
        return {**case, self._target: case[self._target] + self._step * steps}
