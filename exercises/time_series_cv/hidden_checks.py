import numpy as np
from public_checks import (
    FIRST_BACKTESTS,
    FIRST_SERIES,
    FIRST_SPLITS,
    IMPOSSIBLE,
    assert_backtest_looks_back,
    assert_features_look_back,
    assert_splits,
    backtests,
    series,
    setting,
    split_settings,
    twins,
)

from numgrade import probes, strategies
from numgrade.checks import following, passes, points


def even_splits(rng):
    initial = int(rng.integers(3, 40))
    return setting(initial + 4, initial, 2)


def one_lag(rng):
    return {"y": strategies.steady_data(rng, 6, 1)["y"], "lags": 1, "window": 1}


def one_split(columns, lam):
    """The test rows copy the training rows, so that statistics of the whole series do no harm."""

    def build(rng):
        X, y, _ = strategies.copied_folds(strategies.steady_data(rng, 5, columns)).values()
        return {"X": X, "y": y, "initial": 5, "horizon": 5, "lam": lam}

    return build


def assert_tested_rows(submission, reference, case, rtol):
    """Zeros in the untested rows are charged once, by test_backtest."""
    expected = reference.backtest(**case)
    try:
        probes.assert_returns(submission.backtest, case, expected, rtol=rtol)
    except AssertionError:
        if not passes(probes.assert_returns, submission.backtest, case, np.nan_to_num(expected)):
            raise


@points(0.25)
@strategies.drawn(case=even_splits)
def test_even_splits(submission, reference, case):
    """With no gap and whole test parts, rolling_origin gives the right training and test rows"""
    assert_splits(submission.rolling_origin, reference.rolling_origin, case)


@points(1.5)
@strategies.drawn(cases=split_settings)
def test_splits(submission, reference, cases):
    """rolling_origin is also right with a gap, a short last part, or a single split"""
    for case in following(submission.rolling_origin, cases, first=FIRST_SPLITS):
        assert_splits(submission.rolling_origin, reference.rolling_origin, case)


@points(0.5)
def test_impossible_splits(submission):
    """rolling_origin raises ValueError for impossible settings"""
    for case in IMPOSSIBLE:
        probes.assert_rejects(submission.rolling_origin, case)


@points(0.25)
@strategies.drawn(case=one_lag)
def test_one_lag(submission, reference, case):
    """With one lag and a window of one, both columns of lag_features hold the value before"""
    probes.assert_matches(submission.lag_features, reference.lag_features, case)


@points(1.5)
@strategies.drawn(cases=series)
def test_features(submission, reference, cases):
    """lag_features holds the lags and the window mean, with NaN where the history is too short"""
    for case in following(submission.lag_features, cases, first=FIRST_SERIES):
        probes.assert_matches(submission.lag_features, reference.lag_features, case)


@points(1.5)
@strategies.drawn(cases=series)
def test_features_use_the_past(submission, reference, cases):
    """Row t of lag_features depends on neither y[t] nor anything later"""
    assert_features_look_back(submission.lag_features, reference.lag_features, cases)


@points(0.5)
@strategies.drawn(case=one_split(columns=1, lam=1e-6))
def test_backtest_plain(submission, reference, case):
    """With one column and almost no penalty, backtest predicts by least squares"""
    assert_tested_rows(submission, reference, case, rtol=1e-4)


@points(0.5)
@strategies.drawn(case=one_split(columns=2, lam=3.0))
def test_backtest_ridge(submission, reference, case):
    """On a single split, backtest fits standardised ridge"""
    assert_tested_rows(submission, reference, case, rtol=1e-6)


@points(1.5)
@strategies.drawn(cases=backtests, repeated=twins)
def test_backtest(submission, reference, cases, repeated):
    """backtest fits standardised ridge on each split, also with a gap or a constant column"""
    for case in following(submission.backtest, repeated + cases, first=len(repeated) + FIRST_BACKTESTS):
        probes.assert_matches(submission.backtest, reference.backtest, case)


@points(1.5)
@strategies.drawn(cases=backtests)
def test_backtest_uses_training_rows(submission, reference, cases):
    """Each prediction of backtest depends only on its split's training rows and its own features"""
    with_gap = setting(12, 5, 3, 2)
    if passes(probes.splits_from, submission.rolling_origin, with_gap):
        probes.assert_splits_held_out(submission.rolling_origin, with_gap, gap=2)
    assert_backtest_looks_back(submission, reference, cases)


@points(0.5)
@strategies.drawn(features=one_lag, case=one_split(columns=2, lam=3.0))
def test_inputs_unchanged(submission, features, case):
    """Leaves X and y unchanged"""
    probes.assert_inputs_unchanged(submission.backtest, case)
    probes.assert_inputs_unchanged(submission.lag_features, features)
