from hypothesis import given, settings
from hypothesis import strategies as st
from public_checks import assert_stays_in_folds, leak_cases, punch_holes

from numgrade import probes, strategies
from numgrade.checks import points


@st.composite
def cases(draw, columns, keep, lam=None, holes=False, unused=0, shuffled=True):
    rng = draw(strategies.generators())
    sizes = draw(st.sampled_from([[4, 4, 3], [6, 4, 5], [3, 4, 3, 4]]))
    data = strategies.regression_data(rng, sum(sizes), columns)
    folds = strategies.make_folds(rng, sizes, shuffled, unused)
    if holes:
        punch_holes(rng, data["X"], folds)
    return {**data, "folds": folds, "lam": lam or draw(st.sampled_from([0.5, 3.0, 20.0])), "keep": keep}


@points(1)
@settings(max_examples=2)
@given(case=cases(columns=2, keep=2, lam=1e-6, shuffled=False))
def test_plain_fit(submission, reference, case):
    """With all columns kept and almost no penalty, predicts by least squares"""
    probes.assert_matches(submission.cv_predict, reference.cv_predict, case, rtol=1e-4)


@points(1.5)
@settings(max_examples=3)
@given(case=cases(columns=2, keep=2, unused=1))
def test_standardised_ridge(submission, reference, case):
    """Fits standardised ridge to each fold's training rows, and returns predictions in row order"""
    probes.assert_matches(submission.cv_predict, reference.cv_predict, case)


@points(1.5)
@settings(max_examples=4)
@given(case=st.integers(1, 3).flatmap(lambda keep: cases(columns=6, keep=keep)))
def test_selection(submission, reference, case):
    """Keeps the columns with the largest absolute correlation"""
    probes.assert_matches(submission.cv_predict, reference.cv_predict, case)


@points(1)
@settings(max_examples=4)
@given(case=cases(columns=7, keep=3, holes=True))
def test_missing_values(submission, reference, case):
    """Fills each NaN with its column's training mean, before selecting and scaling"""
    X = case["X"].copy()
    X[case["folds"][0][1][0]] = 0  # A zero is a value like any other.
    probes.assert_matches(submission.cv_predict, reference.cv_predict, {**case, "X": X})


@points(1)
@settings(max_examples=2)
@given(case=cases(columns=3, keep=3))
def test_constant_column(submission, reference, case):
    """Handles a column that is constant in the training rows"""
    X = case["X"].copy()
    X[case["folds"][0][0], 1] = 3
    for keep in (2, 3):
        probes.assert_matches(submission.cv_predict, reference.cv_predict, {**case, "X": X, "keep": keep})


@points(3.5)
@settings(max_examples=1)
@given(variants=leak_cases())
def test_no_leak(submission, variants):
    """Filling, selecting, scaling and fitting use the training rows alone"""
    assert_stays_in_folds(submission.cv_predict, variants)


@points(0.5)
@settings(max_examples=1)
@given(case=cases(columns=3, keep=2, holes=True))
def test_inputs_unchanged(submission, case):
    """Leaves X, y and the folds unchanged"""
    probes.assert_inputs_unchanged(submission.cv_predict, case)
