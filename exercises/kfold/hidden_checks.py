from public_checks import (
    IMPOSSIBLE,
    LINEAR,
    MEAN,
    SIZES,
    assert_fits_on_training_rows,
    assert_partition,
    assert_seeded_shuffle,
    error_cases,
    seed,
    splittings,
    twins,
)

from numgrade import probes, strategies
from numgrade.checks import following, passes, points


def copies(rng):
    return strategies.copied_folds(strategies.steady_data(rng, 4, 2))


@points(0.5)
@strategies.drawn(seed=seed)
def test_even_partition(submission, seed):
    """Where k divides n, the test parts cover each row once, and each fold trains on all other rows"""
    assert_partition(submission.kfold_indices, {"n": 12, "k": 3, "seed": seed})


@points(2)
@strategies.drawn(cases=splittings)
def test_partition(submission, cases):
    """For any n and k, the test parts are balanced, and each fold trains on all other rows"""
    for case in following(submission.kfold_indices, cases, first=len(SIZES)):
        assert_partition(submission.kfold_indices, case)


@points(1.5)
@strategies.drawn(seed=seed)
def test_shuffle(submission, seed):
    """The rows are shuffled, and the seed alone decides how"""
    assert_seeded_shuffle(submission.kfold_indices, seed)


@points(0.5)
def test_impossible_k(submission):
    """kfold_indices raises ValueError unless 2 ≤ k ≤ n"""
    for case in IMPOSSIBLE:
        probes.assert_rejects(submission.kfold_indices, case)


@points(0.5)
@strategies.drawn(case=copies)
def test_error(submission, reference, case):
    """cv_error is the mean of the folds' mean squared errors"""
    probes.assert_matches(submission.cv_error, reference.cv_error, {"fit": MEAN, **case})


@points(1.5)
@strategies.drawn(cases=error_cases, repeated=twins)
def test_any_folds(submission, reference, cases, repeated):
    """cv_error weighs unequal folds equally, and trains on just the rows that a fold names"""
    for case in following(submission.cv_error, repeated + cases, first=len(repeated) + 4):
        probes.assert_matches(submission.cv_error, reference.cv_error, case)


@points(1.5)
@strategies.drawn(splits=splittings, cases=error_cases)
def test_no_leak(submission, reference, splits, cases):
    """Each fold is scored by a model that saw only its training rows"""
    for case in splits[: len(SIZES)]:
        if passes(probes.splits_from, submission.kfold_indices, case):
            probes.assert_splits_held_out(submission.kfold_indices, case)
    assert_fits_on_training_rows(submission.cv_error, reference.cv_error, cases)


@points(1.5)
@strategies.drawn(seed=seed, case=copies)
def test_own_folds(submission, seed, case):
    """Neither function takes its result from scikit-learn"""
    for n, k in following(submission.kfold_indices, [(14, 4), (12, 3), (6, 6), (8, 2), (300, 10)], first=1):
        splitting = {"n": n, "k": k, "seed": seed}
        if k < n or passes(probes.splits_from, submission.kfold_indices, splitting):
            probes.assert_avoids(submission.kfold_indices, splitting, ["sklearn.*"])
    probes.assert_avoids(submission.cv_error, {"fit": LINEAR, **case}, ["sklearn.*"])


@points(0.5)
@strategies.drawn(case=copies)
def test_inputs_unchanged(submission, case):
    """Leaves X, y and the folds unchanged"""
    probes.assert_inputs_unchanged(submission.cv_error, {"fit": LINEAR, **case})
