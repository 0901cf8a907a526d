"""Leakage in a function that cuts its own validation blocks, and returns only their CV error.

Every row both trains and validates there, so each experiment has data that make one of the roles vanish.
That it does vanish is never assumed: a control on the same function shows it, or nobody is accused.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from numgrade.checks.functions import Case, Function
from numgrade.checks.plain_functions import as_function
from numgrade.model.findings import CheckFailed, Example, Finding
from numgrade.model.messages import Message, say
from numgrade.probes.leaks.cv_error import part_of
from numgrade.probes.leaks.locating import Leak, located, show_rows
from numgrade.probes.values import array_from

# From X, y, the number of blocks and one penalty, to a call that cross-validates just those rows.
Arrangement = Callable[[np.ndarray, np.ndarray, int, float], Case]

_ROWS = np.arange(24)
_FIRST = _ROWS < 12  # The first of two blocks.
_SIGNS = (-1.0) ** _ROWS
_FLAT = np.ones((24, 2))
# The second block has one outlier in each column of X and in y.
_X = np.where(_FIRST[:, None], _SIGNS[:, None], np.c_[_ROWS % 5, _ROWS % 3] + 30 * np.eye(24)[:, [14, 19]])
_Y = np.where(_FIRST, 0, _X @ [1, -0.25] + _ROWS % 4)
_WIDE = 100  # Beyond every value of _Y.


def assert_blocks_held_out(
    function: Function | Callable, arrange: Arrangement, part: Sequence[int] = ()
) -> None:
    """Each of k consecutive blocks is scored by a penalised linear model that the other blocks alone have shaped.

    `arrange(X, y, k, lam)` gives the case in which these are the first rows of `X` and `y`, and the only
    ones that are cut into blocks. The result, or its `part`, is the CV error. Wrong values alone pass.
    """
    __tracebackhide__ = True
    error = _BlockError(as_function(function, arrange(_FLAT, _Y, 2, 3.0)), arrange, part)
    _assert_own_mean(error)
    # The blocks and the score are as described. These targets are skewed, which tells a median from a mean,
    # and have no tails, in which a leak would upset the control.
    levels = _WIDE * np.r_[[-1, 1, 0.3] * 4, [0.25, 0.75, 0.6] * 4]
    if _same(error(_FLAT, levels), _error_of_means(levels, _other_blocks(2))):
        _assert_features_apart(error)
        _assert_targets_apart(error)
    _assert_own_scale(error)


@dataclass(frozen=True)
class _BlockError:
    function: Function
    arrange: Arrangement
    part: Sequence[int]

    def __call__(self, X: np.ndarray, y: np.ndarray, k: int = 2, lam: float = 3.0) -> float:
        __tracebackhide__ = True
        return float(array_from(self.function, self.arrange(X, y, k, lam), (), self.part))

    def leak(self, message: Message, plain: Case, changed: Case, name: str, rows: np.ndarray) -> CheckFailed:
        """The two cases differ in these `rows` of the argument `name`, which are in the first block."""
        finding = Finding("leak", message, self.function.name, example=Example(self.function.show(changed)))
        leak = Leak(plain, changed, name, rows.tolist(), lambda result: part_of(result, self.part), fold=0)
        return CheckFailed(located(finding, self.function, leak))


def _assert_own_mean(error: _BlockError) -> None:
    """With constant features a model predicts a mean of y, and the error tells exactly which rows went into it."""
    __tracebackhide__ = True
    plain = np.round(np.sqrt(_ROWS) + np.sin(_ROWS), 2)
    changed = plain + np.isin(_ROWS, [0, 7])
    errors = error(_FLAT, plain, 3), error(_FLAT, changed, 3)
    fair = _other_blocks(3)
    # All blocks; one fold's model for every block; a row too many at either end; the block itself.
    leaky = [fair | True, *(fair[[fold] * 3] for fold in range(3))]
    leaky += [fair | (_ROWS % 8 == 0), fair | (_ROWS % 8 == 7), ~fair]
    for used in leaky:
        fits = all(_same(got, _error_of_means(y, used)) for got, y in zip(errors, (plain, changed)))
        # The variance of the residuals looks like a block's own mean, but also couples its features.
        if fits and not (used is leaky[-1] and _interact(*(error(X, _Y) for X in _shifted_halves()))):
            message = say("The mean of y behind the CV error includes the block that is being scored.")
            pair = error.arrange(_FLAT, plain, 3, 3.0), error.arrange(_FLAT, changed, 3, 3.0)
            raise error.leak(message, *pair, "y", np.array([0, 7]))


def _assert_features_apart(error: _BlockError) -> None:
    """A block whose y is 0 teaches nothing, so each of its rows adds to the error on its own."""
    __tracebackhide__ = True
    tables = _shifted_halves()
    if _interact(*(error(X, _Y) for X in tables)) and all(error(X, 0 * _Y) < 1e-12 for X in tables):
        message = say(
            "Changing rows %(rows)s of X moved the predictions for other rows of the same validation block.",
            rows=show_rows(_ROWS[6:12]),
        )
        neither, _, other, _ = (error.arrange(X, _Y, 2, 3.0) for X in tables)
        raise error.leak(message, neither, other, "X", _ROWS[6:12])


def _assert_targets_apart(error: _BlockError) -> None:
    """Equal rows teach only their mean y. Spreading their targets about it adds just that variance to the error."""
    __tracebackhide__ = True
    spread = _WIDE * _SIGNS * _FIRST

    def shows(plain: float, changed: float) -> bool:
        return abs(changed - plain - _WIDE**2 / 2) > 1e-8 * changed

    # Far out on either side, so that the predictions leave the range of y.
    for far in (4 * _WIDE, -4 * _WIDE):
        X = np.where(_FIRST[:, None], [far, 0], _X)
        if shows(error(X, _Y), error(X, _Y + spread)) and _same(error(X, spread), _WIDE**2 / 2):
            message = say("Changing the y of a validation block moved the predictions for that block.")
            pair = error.arrange(X, _Y, 2, 3.0), error.arrange(X, _Y + spread, 2, 3.0)
            raise error.leak(message, *pair, "y", _ROWS[_FIRST])


def _assert_own_scale(error: _BlockError) -> None:
    """Leaving one row out: a row that moves far away takes its prediction along, unless it also sets the scale.

    Without a penalty the scale has no effect, which is the control.
    """
    __tracebackhide__ = True
    y = 10 * np.sin(_ROWS[:8])
    near, far = (np.r_[x, y[1:] / 10][:, None] for x in (1e3, 2e3))

    def shows(at_near: float, at_far: float) -> bool:
        return at_far < 1.5 * at_near

    def errors(lam: float) -> tuple[float, float]:
        return error(near, y, 8, lam), error(far, y, 8, lam)

    if shows(*errors(0.1)) and np.divide(*errors(1e-10)) < 0.3:
        message = say("With one row in each block, the held-out row helps to set the scale of X.")
        pair = error.arrange(near, y, 8, 0.1), error.arrange(far, y, 8, 0.1)
        raise error.leak(message, *pair, "X", _ROWS[:1])


def _shifted_halves() -> list[np.ndarray]:
    """X with neither half of the first block shifted, one, the other, and both."""
    one, other = 40 * (_ROWS < 6), -25 * (_FIRST & (_ROWS >= 6))
    return [_X + np.outer(shift, [1, 1]) for shift in (0 * one, one, other, one + other)]


def _interact(neither: float, one: float, other: float, both: float) -> bool:
    return abs(both - one - other + neither) > 1e-8 * max(neither, one, other, both)


def _other_blocks(k: int) -> np.ndarray:
    return _ROWS * k // len(_ROWS) != np.arange(k)[:, None]


def _error_of_means(y: np.ndarray, used: np.ndarray) -> float:
    """The CV error if each block is predicted by the mean of the rows that its line of `used` marks."""
    return float(np.mean((y.reshape(len(used), -1).T - used @ y / used.sum(axis=1)) ** 2))


def _same(got: float, expected: float) -> bool:
    return abs(got - expected) <= 1e-9 * expected
