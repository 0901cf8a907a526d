import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from public_checks import LINEAR, MEAN, assert_fits_on_training_rows, assert_partition, assert_seeded_shuffle

from numgrade import probes, strategies
from numgrade.checks import points

seeds = st.integers(1, 10**6)


@st.composite
def error_cases(draw, sizes, unused=0):
    rng = draw(strategies.generators())
    data = strategies.regression_data(rng, sum(sizes), 2)
    folds = strategies.make_folds(rng, sizes, unused=unused)
    return {"fit": draw(st.sampled_from([LINEAR, LINEAR, MEAN])), **data, "folds": folds}


@points(2)
@given(n=st.integers(8, 30), k=st.integers(2, 8), seed=seeds)
@example(n=2, k=2, seed=3)
@example(n=5, k=5, seed=3)
@example(n=11, k=4, seed=3)
@example(n=9, k=4, seed=0)
def test_partition(submission, n, k, seed):
    """The test parts cover each row once and are balanced, and each fold trains on all other rows"""
    assert_partition(submission.kfold_indices, {"n": n, "k": k, "seed": seed})


@points(1.5)
@settings(max_examples=3)
@given(seed=seeds)
@example(seed=0)
def test_shuffle(submission, seed):
    """The rows are shuffled, and the seed alone decides how"""
    assert_seeded_shuffle(submission.kfold_indices, seed)


@points(0.5)
@pytest.mark.parametrize("k", [1, 0, -2, 6])
def test_impossible_k(submission, k):
    """kfold_indices raises ValueError unless 2 ≤ k ≤ n"""
    probes.assert_rejects(submission.kfold_indices, {"n": 5, "k": k, "seed": 2})


@points(1.5)
@settings(max_examples=3)
@given(case=error_cases([3, 3, 3]))
def test_error(submission, reference, case):
    """cv_error is the mean of the folds' mean squared errors"""
    probes.assert_matches(submission.cv_error, reference.cv_error, case)


@points(1)
@settings(max_examples=3)
@given(case=error_cases([5, 1, 4], unused=1))
def test_any_folds(submission, reference, case):
    """cv_error weighs unequal folds equally, and trains on just the rows that a fold names"""
    probes.assert_matches(submission.cv_error, reference.cv_error, case)


@points(1.5)
@settings(max_examples=1)
@given(rng=strategies.generators())
def test_no_leak(submission, rng):
    """Each fold is scored by a model that saw only its training rows"""
    assert_fits_on_training_rows(submission.cv_error, rng)


@points(1.5)
@settings(max_examples=1)
@given(seed=seeds, case=error_cases([4, 4]))
def test_own_folds(submission, seed, case):
    """Neither function takes its result from scikit-learn"""
    probes.assert_avoids(submission.kfold_indices, {"n": 14, "k": 4, "seed": seed}, ["sklearn.*"])
    probes.assert_avoids(submission.cv_error, case, ["sklearn.*"])


@points(0.5)
@settings(max_examples=1)
@given(case=error_cases([4, 5]))
def test_inputs_unchanged(submission, case):
    """Leaves X, y and the folds unchanged"""
    probes.assert_inputs_unchanged(submission.cv_error, case)
