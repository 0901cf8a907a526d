import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from public_checks import PARTS, assert_blocks_held_out, assert_test_rows_only_scored

from numgrade import probes, strategies
from numgrade.checks import points


@st.composite
def cases(draw, n, k, lams):
    rng = draw(strategies.generators())
    data = strategies.regression_data(rng, n, 3)
    # One test row comes first in the data and last in `test`, so neither is in order by luck.
    test = np.r_[rng.choice(np.arange(1, n), 3, replace=False), 0]
    return {**data, "test": test, "k": k, "lams": np.array(lams)}


def assert_same(submission, reference, case, rtol=1e-6):
    probes.assert_matches(
        submission.final_evaluation, reference.final_evaluation, case, parts=PARTS, rtol=rtol
    )


@points(2)
@settings(max_examples=12)
@given(errors=st.integers(3, 7).flatmap(lambda n: st.permutations(range(1, n + 1))))
@example(errors=[4, 2, 1, 3])
@example(errors=[1, 2, 3])
@example(errors=[3, 2, 1])
@example(errors=[1, 3, 2])
@example(errors=[2, 3, 1, 4])
@example(errors=[4, 1, 3, 2])
@example(errors=[5, 1, 4, 2, 3])
def test_review(submission, reference, errors):
    """review_curve warns of a minimum at the edge and of a jagged curve"""
    for curve in (np.array(errors) / 8, 1 + np.array(errors) / 2**30):  # A faint dip is a dip too.
        probes.assert_matches(submission.review_curve, reference.review_curve, {"errors": curve})


@points(1)
@settings(max_examples=2)
@given(case=cases(n=16, k=3, lams=[1e-6]))
def test_plain(submission, reference, case):
    """With equal blocks and almost no penalty, both errors are those of least squares"""
    assert_same(submission, reference, case, rtol=1e-4)


@points(2)
@settings(max_examples=2)
@given(case=cases(n=18, k=4, lams=[3.0, 0.1, 60, 0.8, 12]))
def test_choice(submission, reference, case):
    """Chooses lam by the CV error of standardised ridge over unequal blocks, then refits and scores"""
    # One column is constant, and one is so outside the last block.
    X = np.c_[case["X"], np.full(18, 3), np.arange(18) == np.setdiff1d(range(18), case["test"])[-1]]
    for variant in (case, {**case, "k": 3, "X": X}):
        assert_same(submission, reference, variant)


@points(0.5)
@settings(max_examples=1)
@given(case=cases(n=12, k=2, lams=[1.0]))
@pytest.mark.parametrize("lams", [[0.5, 8.0, 2.0], [0.5, 2.0, 8.0], [8.0, 2.0, 0.5]])
def test_tie(submission, reference, case, lams):
    """On an exact tie, and only then, the largest lambda is chosen"""
    # Only with y at 0 throughout is the tie exact by every method.
    assert_same(submission, reference, {**case, "y": np.zeros(12), "lams": np.array(lams)})
    # Under huge penalties the errors differ only in the eighth digit, which is no tie.
    assert_same(submission, reference, {**case, "y": case["X"][:, 0], "lams": 1e8 * np.array(lams)})


@points(2.5)
@settings(max_examples=2)
@given(rng=strategies.generators())
def test_no_test_leak(submission, rng):
    """The test rows are only scored: lam, cv_mse and the refitted model do not depend on them"""
    assert_test_rows_only_scored(submission.final_evaluation, rng)


@points(1.5)
@settings(max_examples=1)
@given(rng=strategies.generators())
def test_no_block_leak(submission, rng):
    """Each block is scored by a model, means and scales that come from the other blocks"""
    assert_blocks_held_out(submission.final_evaluation, rng)


@points(0.5)
@settings(max_examples=1)
@given(case=cases(n=12, k=2, lams=[4.0, 0.5]))
def test_inputs_unchanged(submission, case):
    """Leaves errors, X, y, test and lams unchanged"""
    probes.assert_inputs_unchanged(submission.final_evaluation, case)
    probes.assert_inputs_unchanged(submission.review_curve, {"errors": np.array([2.0, 1, 3])})
