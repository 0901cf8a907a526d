"""The self-check of fold_preprocessing."""

import numpy as np

from numgrade import probes, strategies
from numgrade.checks import following, passes

FIRST = 5  # Of the hard cases, those that no branch in the code need announce.


def halves(rng, columns):
    return {
        **strategies.steady_data(rng, 12, columns),
        "folds": strategies.steady_folds([6, 6], shuffled=False),
    }


def near_tie(rng):
    """Columns that nearly tie, of which each fold favours another, and one that is constant for a fold."""
    case = halves(rng, 2)
    (weak, other), y, first = case["X"].T, case["y"], np.arange(12) < 6
    strong, nudge = y + other / 2, 1e-3 * np.where(first, 2, -1) * (y - 4)
    return {
        **case,
        "X": np.c_[
            np.where(first, weak, 3), strong, strong + nudge, strong - nudge, strong - 0.5 * nudge
        ].round(6),
    }


def mostly_gaps(rng):
    """A column that follows y perfectly until its gaps are filled. Then it loses in one fold, and wins in the other."""
    case = halves(rng, 1)
    y, rows = case["y"], np.arange(12)
    gappy = np.where(np.isin(rows, [1, 4, 6 + y[6:].argmin(), 6 + y[6:].argmax()]), y, np.nan)
    return {**case, "X": np.c_[gappy, (y + np.cos(rows) * np.where(rows < 6, 0.2, 1.2)).round(2)]}


def with_faint_column(case):
    """One more column, which barely follows y: it is kept only if another is wrongly ranked last."""
    y, faint = case["y"], np.cos(3.0 * np.arange(len(case["y"])))
    for train, _ in case["folds"]:  # These share no rows.
        faint[train] -= np.polyval(np.polyfit(y[train], faint[train], 1), y[train])
    return {**case, "X": np.c_[case["X"], (faint + 1e-4 * y).round(6)]}


def with_lone_values(case):
    """Two more columns that are constant in a training part, but not in all rows: a flag, and one known once."""
    lone = [train[0] for train, _ in case["folds"]]  # Two folds, which share no rows.
    added = np.tile([0, np.nan], (len(case["y"]), 1))
    added[lone] = [[1, 2], [0, 5]]
    return {**case, "X": np.c_[case["X"], added]}


def one_value(rng):
    """A training part that knows one value of a column, and a row that has no value at all."""
    case = halves(rng, 3)
    case["X"][:6, 1], case["X"][8] = [np.nan, 2, *[np.nan] * 4], np.nan
    return case


def hard_cases(rng):
    _, tails, repeats, *rare = strategies.fold_cases(rng, cover=True)
    plain = strategies.fold_cases(rng, columns=6, cover=True)[0]
    gappy = strategies.with_gaps(plain)
    gappy["X"][7] = np.nan
    settings = [
        (gappy, 3.0, 3),
        (with_faint_column(strategies.with_gaps(tails, heavy=True)), 0.5, 4),
        (with_lone_values(repeats), 0.005, 8),
        (near_tie(rng), 20.0, 1),
        (mostly_gaps(rng), 2.0, 1),
        *((case, 2.0, case["X"].shape[1] // 2 + 1) for case in rare),
        (rare[0], 2.0, 3),
        (tails, 2.0, 1),
        (one_value(rng), 2.0, 2),
        (one_value(rng), 1e4, 3),
        (plain, 0.01, 5),
    ]
    return [{**case, "lam": lam, "keep": keep} for case, lam, keep in settings]


def twins(rng):
    """The same call with one thing changed at a time."""
    case = {
        **strategies.steady_data(rng, 10, 3),
        "folds": strategies.steady_folds([5, 5]),
        "lam": 2.0,
        "keep": 2,
    }
    *calls, last = strategies.near_twins(case, "y", "X", "lam")[:-1]
    other_folds = [(train[1:], test) for train, test in case["folds"]]
    return [*calls, last, {**last, "y": 2 * last["y"]}, {**last, "keep": 1}, {**last, "folds": other_folds}]


def assert_trains_alone(cv_predict, case, outputs=None):
    training = probes.training_rows(case["folds"], len(case["y"]))
    may_depend = {"y": training, "X": probes.with_own_row(training)}
    probes.assert_no_leak(cv_predict, case, may_depend, outputs=outputs)


def assert_stays_in_folds(cv_predict, reference, cases):
    for case in probes.suspect_cases(cv_predict, reference, following(cv_predict, cases, first=FIRST)):
        assert_trains_alone(cv_predict, case)
        for keep in (1, 3):
            level = {
                **strategies.with_constant(halves(np.random.default_rng(0), 2)),
                "lam": 2.0,
                "keep": keep,
            }
            if passes(probes.array_from, cv_predict, level, (12,)):
                assert_trains_alone(cv_predict, level, outputs=[0])


def test_small_example(submission):
    """Predicts a small example that can be checked by hand"""
    # Four rows train each fold: on two, scikit-learn's f_regression scores every column 0.
    X = np.c_[[1, 3, np.nan, 1, 3, 0, 4, 0, 4], np.full(9, 7)]
    y = np.array([2.0, 6, 5, 3, 5, 1, 9, 3, 7])
    folds = [(np.arange(5, 9), np.array([2, 0, 1, 4, 3])), (np.array([0, 1, 3, 4]), np.array([8, 5, 6, 7]))]
    for table, keep in [(X, 1), (X, 2), (X * [-1, 1], 1)]:
        case = {"X": table, "y": y, "folds": folds, "lam": 2.0, "keep": keep}
        probes.assert_returns(submission.cv_predict, case, [4, 6, 5, 4, 6, 2, 6, 2, 6])


@strategies.drawn(cases=hard_cases)
def test_leak(submission, reference, cases):
    """Learns nothing from held-out rows"""
    assert_stays_in_folds(submission.cv_predict, reference.cv_predict, cases)


@strategies.drawn(cases=hard_cases, repeated=twins)
def test_predictions(submission, reference, cases, repeated):
    """Is right on ordinary and on awkward data"""
    for case in following(submission.cv_predict, repeated + cases, first=len(repeated) + FIRST):
        probes.assert_matches(submission.cv_predict, reference.cv_predict, case)


@strategies.drawn(cases=hard_cases)
def test_inputs(submission, cases):
    """Leaves its arguments unchanged"""
    probes.assert_inputs_unchanged(submission.cv_predict, cases[0])
