"""The self-check of choose_lambda."""

import numpy as np
from hypothesis import given, settings

from numgrade import probes, strategies

PARTS = ("lam", "coef", "errors")


def error_least_at(exponent):
    """A CV curve that is lowest at lam = 10**exponent."""
    return strategies.Formula(f"lambda lam: float(np.log10(lam) - {exponent}) ** 2")


def both_curves(case, expected, got):
    if isinstance(got, list) and len(got) == 3:
        return probes.cv_curve(case["lams"], expected[0], expected[2], got[0], got[2])
    return None


def assert_fits_on_training_rows(choose_lambda, rng):
    case = {**strategies.regression_data(rng, 14, 3), "lams": np.array([2.0])}
    probes.assert_folds_held_out(choose_lambda, case, part=(2, 0))


def test_grid_example(submission):
    """lambda_grid spans a few decades"""
    probes.assert_returns(
        submission.lambda_grid, {"lo": 0.01, "hi": 10.0, "num": 4}, [0.01, 0.1, 1, 10], atol=0
    )


def test_falling_grid(submission):
    """lambda_grid raises ValueError when lo is above hi"""
    probes.assert_rejects(submission.lambda_grid, {"lo": 10.0, "hi": 1.0, "num": 5})


def test_choice_example(submission):
    """choose_lambda handles a small example that can be checked by hand"""
    folds = [(np.array([2, 1]), np.array([0])), (np.array([0]), np.array([2, 1]))]
    case = {"X": np.ones((3, 1)), "y": np.array([6.0, 12, 12]), "folds": folds, "lams": np.array([2.0, 1, 4])}
    expected = (1, [7.5], [50, 42.5, 60.32])
    probes.assert_returns(submission.choose_lambda, case, expected, parts=PARTS, picture=both_curves)


@settings(max_examples=1)
@given(rng=strategies.generators())
def test_leak(submission, rng):
    """The CV errors come from fits that have not seen the held-out rows"""
    assert_fits_on_training_rows(submission.choose_lambda, rng)


def test_search_example(submission):
    """search_lambda widens the grid until the best value is inside it"""
    case = {"cv_error": error_least_at(3.2), "lo": 0.01, "hi": 100.0, "num": 7}
    probes.assert_returns(submission.search_lambda, case, 1000, atol=0)


@settings(max_examples=1)
@given(rng=strategies.generators())
def test_inputs(submission, rng):
    """Leaves its arguments unchanged"""
    case = {**strategies.regression_data(rng, 8, 2), "folds": strategies.make_folds(rng, [4, 4])}
    probes.assert_inputs_unchanged(submission.choose_lambda, {**case, "lams": np.array([1.0, 9, 0.1])})
