"""The first five checks each show one step, on data where a slip in another step does no harm.

Their folds are copies of the same rows, which hides a leak. A tiny penalty hides the scales, and
a target with mean 0 hides the intercept.
"""

import numpy as np
from public_checks import FIRST, assert_stays_in_folds, hard_cases, twins

from numgrade import probes, strategies
from numgrade.checks import following, passes, points

NO_PENALTY = 1e-6


def centred(rng, columns):
    """Eight rows, in which every column of X has the mean 3, and y the mean 0."""
    X, y = strategies.steady_data(rng, 8, columns).values()
    return {"X": (X - X.mean(axis=0) + 3).round(6), "y": (y - y.mean()).round(6)}


def step(data, lam=NO_PENALTY, keep=None):
    return {**strategies.copied_folds(data), "lam": lam, "keep": keep or data["X"].shape[1]}


def one_column(rng):
    return step(strategies.steady_data(rng, 5, 1))


def penalised(rng):
    data = centred(rng, 2)
    return step({**data, "X": data["X"] * [1, 4]}, lam=3.0)


def selections(rng):
    data = centred(rng, 5)
    return [step(data, keep=2), step({**data, "y": -data["y"]}, keep=4)]


def with_gaps(rng):
    data = centred(rng, 2)
    data["X"][[1, 4, 6], [0, 1, 1]] = np.nan
    data["X"][2, 0] = 0  # A value like any other.
    return step(data)


def with_constant_column(rng):
    data = centred(rng, 2)
    return [step({**data, "X": np.insert(data["X"], 1, 3, axis=1)}, keep=keep) for keep in (2, 3)]


def assert_step(submission, reference, case):
    expected, rtol = reference.cv_predict(**case), 1e-4 if case["lam"] == NO_PENALTY else 1e-6
    try:
        probes.assert_returns(submission.cv_predict, case, expected, rtol=rtol)
    except AssertionError:
        # Right values in a column are charged once, by test_whole.
        if not passes(probes.assert_returns, submission.cv_predict, case, expected[:, None]):
            raise


@points(1)
@strategies.drawn(case=one_column)
def test_plain_fit(submission, reference, case):
    """With one column and almost no penalty, predicts by least squares"""
    assert_step(submission, reference, case)


@points(1)
@strategies.drawn(case=penalised)
def test_standardised_ridge(submission, reference, case):
    """Standardises each column, and fits ridge with the penalty lam"""
    assert_step(submission, reference, case)


@points(1)
@strategies.drawn(cases=selections)
def test_selection(submission, reference, cases):
    """Keeps the columns with the largest absolute correlation"""
    for case in cases:
        assert_step(submission, reference, case)


@points(1)
@strategies.drawn(case=with_gaps)
def test_missing_values(submission, reference, case):
    """Fills each NaN with its column's mean"""
    assert_step(submission, reference, case)


@points(0.5)
@strategies.drawn(cases=with_constant_column)
def test_constant_column(submission, reference, cases):
    """Handles a column that is constant in the training rows"""
    for case in cases:
        assert_step(submission, reference, case)


@points(3)
@strategies.drawn(cases=hard_cases, repeated=twins)
def test_whole(submission, reference, cases, repeated):
    """All steps together give each row's prediction, in row order, for any folds and awkward data"""
    for case in following(submission.cv_predict, repeated + cases, first=len(repeated) + FIRST):
        probes.assert_matches(submission.cv_predict, reference.cv_predict, case)


@points(2)
@strategies.drawn(cases=hard_cases)
def test_no_leak(submission, reference, cases):
    """Filling, selecting, scaling and fitting use the training rows alone"""
    assert_stays_in_folds(submission.cv_predict, reference.cv_predict, cases)


@points(0.5)
@strategies.drawn(case=one_column)
def test_inputs_unchanged(submission, case):
    """Leaves X, y and the folds unchanged"""
    probes.assert_inputs_unchanged(submission.cv_predict, case)
