"""The self-check of final_evaluation."""

import numpy as np
from hypothesis import given, settings

from numgrade import probes, strategies
from numgrade.checks import fail, say

PARTS = ("lam", "cv_mse", "test_mse")


def assert_test_rows_only_scored(final_evaluation, rng):
    test = np.array([2, 7, 8, 13])
    case = {
        **strategies.regression_data(rng, 16, 3),
        "test": test,
        "k": 3,
        "lams": np.geomspace(0.01, 1000, 6),
    }
    others = ~np.isin(np.arange(16), test)
    may_depend = dict.fromkeys(["X", "y"], [others, others, np.ones(16)])
    probes.assert_no_leak(final_evaluation, case, may_depend, parts=PARTS)
    case, held_out = {**case, "lams": np.array([3.0])}, dict.fromkeys(["X", "y"], test)
    probes.assert_only_scored(final_evaluation, case, target="y", scored=test, held_out=held_out, part=(2,))


def assert_blocks_held_out(final_evaluation, rng):
    """Every row both trains and validates here, so the data are chosen to make one of the roles vanish."""
    first, second = np.r_[0:5], np.r_[5:9]
    case = {
        **strategies.regression_data(rng, 11, 2),
        "test": np.array([9, 10]),
        "k": 2,
        "lams": np.array([3.0]),
    }

    def cv_mse(case):
        return probes.array_from(final_evaluation, case, (), part=(1,))

    # With constant features a model predicts the mean of whatever it was fitted to.
    y = case["y"] + 5 * (np.arange(11) < 5)
    flat = {**case, "X": np.ones((11, 2)), "y": y}

    def predicting(in_first, in_second):
        return (np.mean((y[first] - in_first) ** 2) + np.mean((y[second] - in_second) ** 2)) / 2

    fair = predicting(y[second].mean(), y[first].mean())
    one_model = [predicting(y[rows].mean(), y[rows].mean()) for rows in (first, second, np.r_[first, second])]
    if np.isclose(cv_mse(flat), one_model, rtol=1e-9).any():
        message = say("The mean of y behind cv_mse includes the block that is being scored.")
        fail(final_evaluation, flat, message, "leak")
    if not np.isclose(cv_mse(flat), fair):
        fail(
            final_evaluation,
            flat,
            say("cv_mse is not the CV error over the blocks that the statement describes."),
        )

    # A block with constant y teaches nothing, so each of its rows adds to cv_mse on its own.
    case = {**case, "y": np.r_[np.full(5, 2.0), y[5:]]}
    shifts = [np.isin(np.arange(11), rows)[:, None] * 10 for rows in ([], [0], [3], [0, 3])]
    neither, one, other, both = (cv_mse({**case, "X": case["X"] + shift}) for shift in shifts)
    if abs(both - one - other + neither) > 1e-8 * max(both, one, other, neither):
        message = say("Changing X[3] moved the prediction for row 0, in the same validation block.")
        fail(final_evaluation, case, message, "leak")


def test_review_examples(submission):
    """review_curve judges a few short curves"""
    for errors, warnings in [([3, 1, 2], set()), ([3, 2, 1], {"edge"}), ([2, 3, 1, 4], {"jagged"})]:
        probes.assert_returns(submission.review_curve, {"errors": np.array(errors, float)}, warnings)


def test_example(submission):
    """final_evaluation handles a small example that can be checked by hand, and leaves it unchanged"""
    X, y = np.array([[9.0], [1], [3], [1], [3], [2]]), np.array([10.0, 2, 6, 2, 6, 4])
    case = {"X": X, "y": y, "test": np.array([5, 0]), "k": 2, "lams": np.array([6.0, 4])}
    probes.assert_returns(submission.final_evaluation, case, (4, 16 / 9, 0.5), parts=PARTS)
    probes.assert_inputs_unchanged(submission.final_evaluation, case)


@settings(max_examples=1)
@given(rng=strategies.generators())
def test_test_leak(submission, rng):
    """The test rows influence neither the choice nor the model"""
    assert_test_rows_only_scored(submission.final_evaluation, rng)


@settings(max_examples=1)
@given(rng=strategies.generators())
def test_block_leak(submission, rng):
    """No block influences the model that it validates"""
    assert_blocks_held_out(submission.final_evaluation, rng)
