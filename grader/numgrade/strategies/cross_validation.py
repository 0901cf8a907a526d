"""Families of cases for cross-validation: folds, tails, repeats and gaps.

Whether a slip changes a choice (a column, a lambda, a clipped value) depends on the data. So these have
one pattern under every seed, and the seed supplies only their last digits.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from numgrade.strategies.builders import Folds, make_folds, regression_data

Data = dict[str, Any]


def steady_data(rng: np.random.Generator, n: int, p: int, pattern: int = 0) -> Data:
    """{"X", "y"} as from `regression_data`, with one pattern under every seed. Each `pattern` is another."""
    data = regression_data(np.random.default_rng([n, p, pattern]), n, p)
    return {name: (values + rng.uniform(-0.02, 0.02, values.shape)).round(2) for name, values in data.items()}


def steady_folds(sizes: Sequence[int], shuffled: bool = True, unused: int = 0) -> Folds:
    """As from `make_folds`, and the same under every seed."""
    return make_folds(np.random.default_rng(list(sizes)), sizes, shuffled, unused)


def _mixed_folds(cover: bool) -> Folds:
    """Folds of 14 rows that mislead any shortcut by position or size.

    The first two test a block at either end, and train on equally many rows with holes among them. The others
    are in no order. Unless they must `cover` each row once, test parts share rows, and one row is in no fold.
    """
    ends = [([0, 1, 2, 4, 5, 7, 8, 9], [11, 12, 13]), ([3, 4, 5, 7, 8, 9, 11, 12], [0, 1, 2])]
    if cover:
        others = [([0, 13, 2, 11, 6, 1], [8, 3, 10, 5, 9, 4, 7]), ([0, 12, 3, 10, 1, 8, 13, 5, 2, 9], [6])]
    else:
        others = [([0, 13, 3, 8, 1, 5], [11, 2, 7, 4, 9]), ([0, 12, 3, 10, 1, 8, 13, 5, 2, 9], [4])]
    return [(np.array(train), np.array(test)) for train, test in ends + others]


def copied_folds(data: Mapping[str, np.ndarray]) -> Data:
    """The data twice over, with two folds that each train on one copy and test the other.

    A statistic of all rows is then that of the training rows, so work that leaks can show its other steps right.
    """
    first, second = np.arange(2 * len(data["y"])).reshape(2, -1)
    doubled = {name: np.concatenate([values, values]) for name, values in data.items()}
    return {**doubled, "folds": [(second, first), (first, second)]}


def with_outliers(data: Mapping[str, Any], scored: Sequence[int], trained: Sequence[int]) -> Data:
    """Tails, where clipping and winsorising act. Give it 2 columns or more, and 60 rows for a z-score above 5.

    The two `scored` rows lie far out on either side, and so do their predictions. Of the two `trained` rows,
    one has an outlier in X and the other in y.
    """
    X, y = data["X"].copy(), data["y"].copy()
    X[list(scored), 0] += np.round(80 * X[:, 0].std()) * np.array([1, -1])
    X[trained[0], 1] += np.round(30 * X[:, 1].std())
    y[trained[1]] += np.round(12 * y.std())
    return {**data, "X": X, "y": y}


def with_repeats(data: Mapping[str, Any]) -> Data:
    """What random data never have. Give it 2 columns and 6 rows, or more.

    Zeros, a row twice, targets that repeat, and four more columns: ones, an indicator, a copy, and one in tiny units.
    """
    X, y = data["X"].copy(), data["y"].copy()
    rows = np.arange(len(y))
    X[2], y[[1, 3]], y[4] = 0, 0, -y[4]
    X = np.c_[X, np.ones(len(y)), rows % 3 == 0, X[:, 0], (7e-4 * np.sin(rows + y)).round(6)]
    X[5], y[5] = X[0], y[0]
    return {**data, "X": X, "y": y}


def with_constant(data: Mapping[str, Any]) -> Data:
    """One more column, constant in all rows. Work that looks for such columns before the split is right on this.

    Its leak shows when a probe changes the held-out rows, so probe this case once any other has gone wrong.
    """
    return {**data, "X": np.c_[data["X"], np.full(len(data["X"]), 3)]}


def with_gaps(case: Mapping[str, Any], heavy: bool = False) -> Data:
    """NaN in `X`, which leave each column a value in every training part of the case's `folds`.

    Each column gets one or two. If `heavy`, there are two more columns instead: one known in only three rows of
    each training part, and one known in just the training rows.
    """
    X, folds = case["X"].copy(), case["folds"]
    rows = np.arange(len(X))
    if heavy:
        sparse = np.isin(rows, [train[:3] for train, _ in folds])
        trained = np.isin(rows, np.concatenate([train for train, _ in folds]))
        added = np.c_[
            np.where(sparse, rows**2 % 11, np.nan), np.where(trained, np.cos(rows).round(2), np.nan)
        ]
        return {**case, "X": np.c_[X, added]}
    for column in range(X.shape[1]):
        X[np.array([3, -1]) * column % len(X), column] = np.nan
    return {**case, "X": X}


def fold_cases(rng: np.random.Generator, columns: int = 3, cover: bool = False) -> list[Data]:
    """{"X", "y", "folds"}, the most telling first: mixed folds, tails, repeats, then what invites a shortcut.

    With `cover`, the test parts hold each row once. Otherwise some cases test a row twice, have rows in no fold,
    or have a single fold.
    """
    idle = 0 if cover else 2

    def case(folds: Folds, n: int = 14, p: int = columns) -> Data:
        return {**steady_data(rng, n, p, len(folds)), "folds": folds}

    # Rows that no fold trains on let a probe change them while it reads their predictions off the error.
    halves = [(np.arange(9 - first, 40, 2), np.arange(first, 60 - 4 * idle, 2)) for first in (0, 1)]
    leave_one_out = steady_folds([1] * 14, shuffled=False)
    cases = [
        case(_mixed_folds(cover)),
        with_outliers(case(halves, 60, 2), scored=[0, 1], trained=[20, 21]),
        with_repeats(case(steady_folds([7, 7]), p=2)),
        case([(train[train > 2], test) for train, test in leave_one_out]),
        case(leave_one_out),
        case(steady_folds([5, 5, 4], unused=1), p=20),
        case(steady_folds([3] * 5, shuffled=False), 15, p=1),
        case(steady_folds([2] * 12), 24),
        with_outliers(case(steady_folds([110, 150]), 260, 2), scored=[0, 1], trained=[20, 21]),
    ]
    single = [case([(np.arange(3, 11), np.arange(3))]), case([(np.array([4]), np.arange(3))])]
    return cases if cover else cases + single
