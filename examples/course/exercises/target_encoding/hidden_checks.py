from hypothesis import given, settings
from public_checks import assert_stays_in_folds, cases

from numgrade import probes
from numgrade.checks import points


@points(3)
@settings(max_examples=3)
@given(case=cases(cities=("Oslo", "Lima") * 6))
def test_smoothed_means(submission, reference, case):
    """Returns the smoothed mean of each row's city"""
    probes.assert_matches(submission.encode, reference.encode, case)


@points(2)
@settings(max_examples=3)
@given(case=cases(shuffle_index=True))
def test_awkward_tables(submission, reference, case):
    """Handles an unseen city, and an index that is out of order"""
    probes.assert_matches(submission.encode, reference.encode, case)


@points(4)
@settings(max_examples=2)
@given(case=cases())
def test_no_leak(submission, case):
    """Uses each fold's training rows alone"""
    assert_stays_in_folds(submission.encode, case)


@points(1)
@settings(max_examples=1)
@given(case=cases())
def test_inputs_unchanged(submission, case):
    """Leaves X, y and the folds unchanged"""
    probes.assert_inputs_unchanged(submission.encode, case)
