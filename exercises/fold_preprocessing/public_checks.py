"""The self-check of fold_preprocessing."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from numgrade import probes, strategies


def punch_holes(rng, X, folds):
    """One NaN in each test part for most columns, so that every training part keeps values in all."""
    for _, test in folds:
        columns = np.flatnonzero(rng.random(X.shape[1]) < 0.7)
        X[rng.choice(test, len(columns)), columns] = np.nan
    X[folds[0][1][0], 0] = np.nan


@st.composite
def leak_cases(draw):
    # The test parts are in row order, so predictions that are merely joined fold by fold do not look leaky.
    rng = draw(strategies.generators())
    cases = []
    for columns, keep, holes in [(8, 2, True), (6, 3, False), (3, 3, True)]:
        data = strategies.regression_data(rng, 12, columns)
        folds = strategies.make_folds(rng, [4, 4, 4], shuffled=False, unused=1)
        if holes:
            punch_holes(rng, data["X"], folds)
        cases.append({**data, "folds": folds, "lam": 2.0, "keep": keep})
    return cases


def assert_stays_in_folds(cv_predict, cases):
    for case in cases:
        training = probes.training_rows(case["folds"], len(case["y"]))
        probes.assert_no_leak(cv_predict, case, {"X": probes.with_own_row(training), "y": training})


def test_small_example(submission):
    """Predicts a small example that can be checked by hand"""
    X = np.array([[1.0, 7], [3, 7], [np.nan, 7], [0, 7], [4, 7]])
    y = np.array([2.0, 6, 5, 1, 9])
    folds = [(np.array([3, 4]), np.array([2, 0, 1])), (np.array([0, 1]), np.array([4, 3]))]
    case = {"X": X, "y": y, "folds": folds, "lam": 2.0, "keep": 1}
    probes.assert_returns(submission.cv_predict, case, [4, 6, 5, 2, 6])


@settings(max_examples=1)
@given(cases=leak_cases())
def test_leak(submission, cases):
    """Learns nothing from held-out rows"""
    assert_stays_in_folds(submission.cv_predict, cases)


@settings(max_examples=1)
@given(cases=leak_cases())
def test_inputs(submission, cases):
    """Leaves its arguments unchanged"""
    probes.assert_inputs_unchanged(submission.cv_predict, cases[0])
