import numpy as np
from public_checks import (
    FIRST,
    MORE_DIPS,
    ONE_DIP,
    assert_all_held_out,
    assert_same,
    curves,
    evaluation,
    hard_cases,
    ties,
    twins,
)

from numgrade import probes, strategies
from numgrade.checks import following, points


def copies(columns, lams):
    """Two blocks and the test rows have the same X, and the same mean of y. Statistics of all rows do no harm."""

    def build(rng):
        X, y = strategies.steady_data(rng, 6, columns).values()
        data = {"X": np.r_[X, X, X], "y": np.r_[y, y[[1, 0, 2, 3, 5, 4]], y[[0, 2, 1, 4, 3, 5]]]}
        return evaluation(data, range(12, 18), 2, lams)

    return build


def assert_same_warnings(submission, reference, cases):
    for case in cases:
        probes.assert_matches(submission.review_curve, reference.review_curve, case)


@points(1)
@strategies.drawn(cases=curves(ONE_DIP))
def test_edge(submission, reference, cases):
    """On a curve with one dip, review_curve warns just when that is at an end"""
    assert_same_warnings(submission, reference, cases)


@points(1)
@strategies.drawn(cases=curves(MORE_DIPS))
def test_jagged(submission, reference, cases):
    """On a curve with several dips, review_curve warns that it is jagged, and of an edge too"""
    assert_same_warnings(submission, reference, cases)


@points(0.25)
@strategies.drawn(case=copies(columns=1, lams=[1e-6]))
def test_plain_cv(submission, reference, case):
    """With equal blocks and almost no penalty, cv_mse is that of least squares"""
    assert_same(submission, reference, case, only="cv_mse", rtol=1e-4)


@points(0.25)
@strategies.drawn(case=copies(columns=1, lams=[1e-6]))
def test_plain_test(submission, reference, case):
    """With almost no penalty, test_mse is that of least squares on all the other rows"""
    assert_same(submission, reference, case, only="test_mse", rtol=1e-4)


@points(0.5)
@strategies.drawn(case=copies(columns=2, lams=[3]))
def test_ridge(submission, reference, case):
    """With one lambda, both errors are those of standardised ridge"""
    assert_same(submission, reference, case)


@points(0.5)
@strategies.drawn(case=copies(columns=1, lams=[1e4, 1, 1e3]))
def test_choice(submission, reference, case):
    """Chooses the lam with the least CV error"""
    assert_same(submission, reference, case, only="lam")


@points(3)
@strategies.drawn(cases=hard_cases, repeated=twins)
def test_whole(submission, reference, cases, repeated):
    """Gives all three results for unequal blocks, any list of lambdas and awkward data"""
    for case in following(submission.final_evaluation, repeated + cases, first=len(repeated) + FIRST):
        assert_same(submission, reference, case)


@points(1)
@strategies.drawn(cases=ties)
def test_tie(submission, reference, cases):
    """On an exact tie, and only then, the largest lambda is chosen"""
    for case in cases:
        assert_same(submission, reference, case, only="lam")


@points(2)
@strategies.drawn(cases=hard_cases, tied=ties)
def test_no_leak(submission, reference, cases, tied):
    """The test rows are only scored, and each block is scored by a model that comes from the other blocks"""
    assert_all_held_out(submission.final_evaluation, reference.final_evaluation, cases, tied)


@points(0.5)
@strategies.drawn(case=copies(columns=1, lams=[4, 0.5]))
def test_inputs_unchanged(submission, case):
    """Leaves errors, X, y, test and lams unchanged"""
    probes.assert_inputs_unchanged(submission.final_evaluation, case)
    probes.assert_inputs_unchanged(submission.review_curve, {"errors": np.array([2.0, 1, 3])})
