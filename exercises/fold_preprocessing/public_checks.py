"""The self-check of fold_preprocessing."""

import numpy as np

from numgrade import probes, strategies
from numgrade.checks import following

FIRST = 4  # Of the hard cases, those that no branch in the code need announce.


def hard_cases(rng):
    _, tails, repeats, *rare = strategies.fold_cases(rng, cover=True)
    plain = {**strategies.steady_data(rng, 12, 6), "folds": strategies.steady_folds([5, 3, 4], unused=1)}

    # Two columns whose correlations differ by little. One is constant where a fold trains, and one follows y
    # perfectly until its gaps are filled.
    close = {**strategies.steady_data(rng, 12, 2, 1), "folds": strategies.steady_folds([4, 4, 4])}
    strong, (train, _) = (close["y"] + close["X"][:, 0] / 2).round(2), close["folds"][0]
    flat = np.where(np.isin(range(12), train), 3, close["X"][:, 0])
    gappy = np.where(np.isin(range(12), [test[0] for _, test in close["folds"]]), close["y"], np.nan)
    close["X"] = np.c_[flat, strong, gappy, (strong + 1e-3 * np.cos(range(12))).round(6)]

    # A training part that knows one value of a column, and a row that has no value at all.
    sparse = {**strategies.steady_data(rng, 12, 3), "folds": strategies.steady_folds([6, 6], shuffled=False)}
    sparse["X"][:6, 1], sparse["X"][8] = [np.nan, 2, *[np.nan] * 4], np.nan

    cases = [
        {**strategies.with_gaps(plain), "lam": 3.0, "keep": 3},
        {**strategies.with_gaps(tails, heavy=True), "lam": 0.5, "keep": 4},
        {**repeats, "lam": 0.005, "keep": 6},
        {**close, "lam": 20.0, "keep": 1},
    ]
    cases += [{**case, "lam": 2.0, "keep": case["X"].shape[1] // 2 + 1} for case in rare]
    cases += [{**rare[0], "lam": 2.0, "keep": 3}, {**tails, "lam": 2.0, "keep": 1}]
    cases += [{**sparse, "lam": 2.0, "keep": keep} for keep in (3, 2)]
    return [*cases, {**close, "lam": 1e4, "keep": 4}, {**plain, "lam": 0.01, "keep": 5}]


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
    return [*calls, last, {**last, "y": last["y"] + 1}, {**last, "keep": 1}, {**last, "folds": other_folds}]


def assert_stays_in_folds(cv_predict, reference, cases):
    for case in probes.suspect_cases(cv_predict, reference, following(cv_predict, cases, first=FIRST)):
        training = probes.training_rows(case["folds"], len(case["y"]))
        probes.assert_no_leak(cv_predict, case, {"y": training, "X": probes.with_own_row(training)})


def test_small_example(submission):
    """Predicts a small example that can be checked by hand"""
    X = np.array([[1.0, 7], [3, 7], [np.nan, 7], [0, 7], [4, 7]])
    y = np.array([2.0, 6, 5, 1, 9])
    folds = [(np.array([3, 4]), np.array([2, 0, 1])), (np.array([0, 1]), np.array([4, 3]))]
    for table, keep in [(X, 1), (X, 2), (X * [-1, 1], 1)]:
        case = {"X": table, "y": y, "folds": folds, "lam": 2.0, "keep": keep}
        probes.assert_returns(submission.cv_predict, case, [4, 6, 5, 2, 6])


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
