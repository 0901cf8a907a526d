"""The self-check of time_series_cv."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from numgrade import probes, strategies

nan = np.nan


@st.composite
def series(draw):
    y = draw(strategies.generators()).normal(5, 3, 9).round(2)
    return {"y": y, "lags": draw(st.integers(1, 3)), "window": draw(st.integers(2, 4))}


@st.composite
def backtests(draw, n, horizon, gap):
    data = strategies.regression_data(draw(strategies.generators()), n, 2)
    return {**data, "initial": 5, "horizon": horizon, "lam": draw(st.sampled_from([0.5, 4.0])), "gap": gap}


def assert_features_look_back(lag_features, case):
    probes.assert_no_leak(lag_features, case, {"y": probes.earlier_rows(len(case["y"]))}, timeline=True)


def assert_backtest_uses(backtest, case, allowed):
    tested = range(case["initial"] + case["gap"], len(case["y"]))
    may_depend = {"X": probes.with_own_row(allowed), "y": allowed}
    probes.assert_no_leak(backtest, case, may_depend, outputs=tested, timeline=True)


def test_splits_example(submission):
    """rolling_origin splits a short series"""
    case = {"n": 9, "initial": 3, "horizon": 2, "gap": 1}
    expected = [(range(3), [4, 5]), (range(5), [6, 7]), (range(7), [8])]
    probes.assert_same_splits(submission.rolling_origin, case, expected)


def test_nothing_to_test(submission):
    """rolling_origin raises ValueError when no row is left to test"""
    probes.assert_rejects(submission.rolling_origin, {"n": 6, "initial": 4, "horizon": 1, "gap": 2})


def test_features_example(submission):
    """lag_features handles a short series"""
    expected = [[nan, nan, nan], [1, nan, nan], [2, 1, nan], [6, 2, 3], [4, 6, 4]]
    case = {"y": np.array([1.0, 2, 6, 4, 9]), "lags": 2, "window": 3}
    probes.assert_returns(submission.lag_features, case, expected)


def test_backtest_example(submission):
    """backtest predicts a small example that can be checked by hand"""
    case = {"X": np.array([[1.0], [3], [4], [0]]), "y": np.array([2.0, 6, 5, 1]), "initial": 2, "horizon": 2}
    probes.assert_returns(submission.backtest, {**case, "lam": 2.0}, [nan, nan, 6, 2])


@settings(max_examples=2)
@given(case=series())
def test_features_leak(submission, case):
    """Each row of lag_features uses only the past"""
    assert_features_look_back(submission.lag_features, case)


@settings(max_examples=1)
@given(case=backtests(n=16, horizon=3, gap=2))
def test_backtest_leak(submission, case):
    """No prediction of backtest uses the gap or the future"""
    assert_backtest_uses(submission.backtest, case, probes.earlier_rows(len(case["y"]), case["gap"]))


@settings(max_examples=1)
@given(features=series(), case=backtests(n=9, horizon=2, gap=0))
def test_inputs(submission, features, case):
    """Leaves its arguments unchanged"""
    probes.assert_inputs_unchanged(submission.lag_features, features)
    probes.assert_inputs_unchanged(submission.backtest, case)
