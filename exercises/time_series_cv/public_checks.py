"""The self-check of time_series_cv."""

import numpy as np

from numgrade import probes, strategies
from numgrade.checks import following, passes

nan = np.nan
# How many cases of each family no branch in the code need announce.
FIRST_SPLITS, FIRST_SERIES, FIRST_BACKTESTS = 8, 7, 5


def setting(*values):
    return dict(zip(("n", "initial", "horizon", "gap"), values))


IMPOSSIBLE = [setting(9, 0, 2, 0), setting(9, 3, 0, 0), setting(9, 3, -1, 0), setting(9, 3, 2, -1)]
IMPOSSIBLE += [setting(9, 9, 2, 0), setting(9, 6, 2, 3), setting(9, 7, 1, 5), setting(9, -2, 2, 3)]


def setting_of(backtest):
    return setting(len(backtest["y"]), backtest["initial"], backtest["horizon"], backtest["gap"])


def split_settings(rng):
    """A last part that is short, whole, or one row; one split only; steps of one row; gaps longer than a part."""
    more = int(rng.integers(1, 40))  # Rows before the first origin change nothing but the numbers.
    usual = [(10 + more, 3 + more, 3, 2), (7, 3, 2), (6, 4, 5, 1), (5, 1, 1, 0), (11, 2, 3, 3), (9, 2, 1, 3)]
    usual += [(11, 1, 4, 1), (13, 2, 2, 5)]
    rare = [(2, 1, 1, 0), (8, 3, 9, 0), (9, 3, 3, 0), (12, 4, 4, 4), (40, 5, 1, 0), (400, 120, 70, 30)]
    return [setting(*values) for values in usual + rare]


def series(rng):
    """Either of lags and window may be the larger, 1, or n - 1. The values may be far out, 0, or repeated."""

    def case(n, lags, window, changes=()):
        y = strategies.steady_data(rng, n, 1)["y"]
        y[list(dict(changes))] = list(dict(changes).values())
        return {"y": y, "lags": lags, "window": window}

    usual = [case(8, 2, 3), case(60, 2, 4, {20: 95.0, 41: -80.0}), case(8, 3, 2, {0: 0, 2: 0, 4: -1, 5: -1})]
    usual += [case(2, 1, 1), case(5, 4, 1), case(5, 1, 4), case(8, 2, 3)]
    return [*usual, case(7, 3, 3), case(6, 5, 5), case(30, 12, 7), case(130, 2, 60)]


def backtests(rng):
    def case(n, p, initial, horizon, lam, gap):
        data = strategies.steady_data(rng, n, p)
        return {**data, "initial": initial, "horizon": horizon, "lam": lam, "gap": gap}

    tails = strategies.with_outliers(case(60, 2, 36, 14, 0.5, 1), scored=[57, 58], trained=[20, 21])
    # Every column is constant in a training part of one row, and this one for two splits more.
    stepwise = case(6, 3, 1, 1, 2.0, 1)
    stepwise["X"][0], stepwise["X"][:3, 1] = [-1, 2, 5], 2
    usual = [case(12, 2, 5, 3, 4.0, 2), tails, strategies.with_repeats(case(13, 2, 8, 3, 0.005, 0)), stepwise]
    usual.append(case(270, 1, 265, 5, 30.0, 0))  # A cap on the training rows shows here.
    rare = [(10, 2, 4, 1, 2.0, 0), (8, 1, 5, 9, 2.0, 1), (11, 20, 4, 3, 2.0, 1), (14, 3, 4, 2, 1e4, 5)]
    rare += [(30, 2, 4, 1, 0.01, 2), (260, 3, 90, 60, 2.0, 10)]
    return usual + [case(*values) for values in rare]


def twins(rng):
    """The same call with one thing changed at a time."""
    case = {**strategies.steady_data(rng, 9, 2), "initial": 7, "horizon": 2, "lam": 2.0, "gap": 0}
    *calls, last = strategies.near_twins(case, "y", "X", "lam")[:-1]
    return [*calls, last, {**last, "initial": 6, "gap": 1}, {**last, "initial": 6, "gap": 1, "horizon": 1}]


def assert_features_look_back(lag_features, reference, cases):
    for case in probes.suspect_cases(lag_features, reference, following(lag_features, cases, first=3)):
        probes.assert_no_leak(lag_features, case, {"y": probes.earlier_rows(len(case["y"]))}, timeline=True)


def assert_backtest_looks_back(submission, reference, cases):
    cases = following(submission.backtest, cases, first=4)
    for case in probes.suspect_cases(submission.backtest, reference.backtest, cases):
        n, gap = len(case["y"]), case["gap"]
        arguments = setting_of(case)
        splits = reference.rolling_origin(**arguments)
        # Splits that are merely misplaced are a wrong result. They leak only by reaching the gap or beyond.
        exact = passes(probes.assert_same_splits, submission.rolling_origin, arguments, splits)
        allowed = probes.training_rows(splits, n) if exact else probes.earlier_rows(n, gap)
        may_depend, tested = (
            {"y": allowed, "X": probes.with_own_row(allowed)},
            range(case["initial"] + gap, n),
        )
        probes.assert_no_leak(submission.backtest, case, may_depend, outputs=tested, timeline=True)
        data = strategies.with_constant(strategies.steady_data(np.random.default_rng(0), 9, 1))
        level, past = {**data, "initial": 5, "horizon": 2, "lam": 2.0, "gap": 0}, probes.earlier_rows(9)
        if passes(probes.array_from, submission.backtest, level, (9,)):
            may_depend = {"X": probes.with_own_row(past)}
            probes.assert_no_leak(submission.backtest, level, may_depend, outputs=[5], timeline=True)


def assert_splits(rolling_origin, reference, case):
    """Splits that differ are called a leak only if they train on the gap or beyond."""
    try:
        probes.assert_same_splits(rolling_origin, case, reference(**case))
    except AssertionError:
        probes.assert_splits_held_out(rolling_origin, case, case.get("gap", 0))
        raise


def test_splits_example(submission):
    """rolling_origin splits a short series"""
    expected = [(range(3), [4, 5]), (range(5), [6, 7]), (range(7), [8])]
    probes.assert_same_splits(submission.rolling_origin, setting(9, 3, 2, 1), expected)


def test_impossible(submission):
    """rolling_origin raises ValueError where the statement says so"""
    for case in IMPOSSIBLE:
        probes.assert_rejects(submission.rolling_origin, case)


def test_features_example(submission):
    """lag_features handles a short series"""
    expected = [[nan, nan, nan], [1, nan, nan], [2, 1, nan], [6, 2, 3], [4, 6, 4]]
    case = {"y": np.array([1.0, 2, 6, 4, 9]), "lags": 2, "window": 3}
    probes.assert_returns(submission.lag_features, case, expected)


def test_backtest_example(submission):
    """backtest predicts a small example that can be checked by hand"""
    X, y = np.array([[1.0, 20], [3, 10], [4, 10], [0, 15]]), np.array([2.0, 6, 5, 1])
    case = {"X": X, "y": y, "initial": 2, "horizon": 2, "lam": 4.0}
    probes.assert_returns(submission.backtest, case, [nan, nan, 5.5, 3])


@strategies.drawn(cases=split_settings)
def test_any_splits(submission, reference, cases):
    """rolling_origin is right for ordinary and for awkward settings"""
    for case in following(submission.rolling_origin, cases, first=FIRST_SPLITS):
        assert_splits(submission.rolling_origin, reference.rolling_origin, case)


@strategies.drawn(cases=series)
def test_any_features(submission, reference, cases):
    """lag_features uses only the past, and is right on awkward series too"""
    assert_features_look_back(submission.lag_features, reference.lag_features, cases)
    for case in following(submission.lag_features, cases, first=FIRST_SERIES):
        probes.assert_matches(submission.lag_features, reference.lag_features, case)


@strategies.drawn(cases=backtests, repeated=twins)
def test_any_backtest(submission, reference, cases, repeated):
    """backtest uses neither the gap nor the future, and is right on awkward data too"""
    for case in cases:  # Only answers that right work asks for are stored, and the leak probe needs these.
        reference.rolling_origin(**setting_of(case))
    assert_backtest_looks_back(submission, reference, cases)
    for case in following(submission.backtest, repeated + cases, first=len(repeated) + FIRST_BACKTESTS):
        probes.assert_matches(submission.backtest, reference.backtest, case)


@strategies.drawn(features=series, cases=backtests)
def test_inputs(submission, features, cases):
    """Leaves its arguments unchanged"""
    probes.assert_inputs_unchanged(submission.lag_features, features[0])
    probes.assert_inputs_unchanged(submission.backtest, cases[0])
