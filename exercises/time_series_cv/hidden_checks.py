import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from public_checks import assert_backtest_uses, assert_features_look_back, backtests, series

from numgrade import probes
from numgrade.checks import passes, points

SETTINGS = ("n", "initial", "horizon", "gap")


@st.composite
def split_settings(draw):
    initial, horizon, gap = draw(st.integers(1, 6)), draw(st.integers(1, 4)), draw(st.integers(0, 3))
    return dict(zip(SETTINGS, (initial + gap + draw(st.integers(4, 10)), initial, horizon, gap)))


@points(2)
@given(case=split_settings())
@example(case={"n": 7, "initial": 3, "horizon": 2})
@example(case={"n": 10, "initial": 3, "horizon": 3, "gap": 2})
@example(case={"n": 6, "initial": 4, "horizon": 5, "gap": 1})
@example(case={"n": 7, "initial": 1, "horizon": 1, "gap": 0})
@example(case={"n": 12, "initial": 2, "horizon": 3, "gap": 3})
def test_splits(submission, reference, case):
    """rolling_origin gives the right training and test rows, with and without a gap"""
    probes.assert_same_splits(submission.rolling_origin, case, reference.rolling_origin(**case))


@points(0.5)
@pytest.mark.parametrize(
    "values",
    [(9, 0, 2, 0), (9, 3, 0, 0), (9, 3, -1, 0), (9, 3, 2, -1), (9, 9, 2, 0), (9, 6, 2, 3), (9, 7, 1, 5)],
)
def test_impossible_splits(submission, values):
    """rolling_origin raises ValueError for impossible settings"""
    probes.assert_rejects(submission.rolling_origin, dict(zip(SETTINGS, values)))


@points(1.5)
@settings(max_examples=4)
@given(case=series())
@example(case={"y": np.array([2.5, 7]), "lags": 1, "window": 1})
@example(case={"y": np.array([3.5, 1, 0, 8, 2]), "lags": 4, "window": 2})
@example(case={"y": np.array([3.5, 1, 0, 8, 2]), "lags": 2, "window": 4})
def test_features(submission, reference, case):
    """lag_features holds the lags and the window mean, with NaN where the history is too short"""
    probes.assert_matches(submission.lag_features, reference.lag_features, case)


@points(1.5)
@settings(max_examples=1)
@given(case=series())
def test_features_use_the_past(submission, case):
    """Row t of lag_features depends on neither y[t] nor anything later"""
    for lags, window in [(3, 2), (1, 1), (2, 4)]:
        assert_features_look_back(
            submission.lag_features, {"y": case["y"][:7], "lags": lags, "window": window}
        )


@points(1)
@settings(max_examples=2)
@given(case=backtests(n=9, horizon=2, gap=0))
def test_backtest_plain(submission, reference, case):
    """With no gap and almost no penalty, backtest predicts by least squares"""
    without_gap = {name: value for name, value in case.items() if name != "gap"}
    probes.assert_matches(submission.backtest, reference.backtest, {**without_gap, "lam": 1e-6}, rtol=1e-4)


@points(1)
@settings(max_examples=2)
@given(case=backtests(n=14, horizon=3, gap=2), stepwise=backtests(n=8, horizon=1, gap=0))
def test_backtest(submission, reference, case, stepwise):
    """backtest fits standardised ridge on each split, also with a gap or a constant column"""
    X = case["X"].copy()
    X[: case["initial"], 1] = 2
    for variant in (stepwise, case, {**case, "X": X}):
        probes.assert_matches(submission.backtest, reference.backtest, variant)


@points(2)
@settings(max_examples=1)
@given(with_gap=backtests(n=14, horizon=3, gap=2), without=backtests(n=10, horizon=3, gap=0))
def test_backtest_uses_training_rows(submission, reference, with_gap, without):
    """Each prediction of backtest depends only on its split's training rows and its own features"""
    for case in (with_gap, without):
        n = len(case["y"])
        split_case = {name: {**case, "n": n}[name] for name in SETTINGS}
        splits = reference.rolling_origin(**split_case)
        # Splits that are merely misplaced are a wrong result. They leak only by reaching the gap or beyond.
        exact = passes(probes.assert_same_splits, submission.rolling_origin, split_case, splits)
        allowed = probes.training_rows(splits, n) if exact else probes.earlier_rows(n, case["gap"])
        assert_backtest_uses(submission.backtest, case, allowed)


@points(0.5)
@settings(max_examples=1)
@given(features=series(), case=backtests(n=8, horizon=2, gap=1))
def test_inputs_unchanged(submission, features, case):
    """Leaves X and y unchanged"""
    probes.assert_inputs_unchanged(submission.backtest, case)
    probes.assert_inputs_unchanged(submission.lag_features, features)
