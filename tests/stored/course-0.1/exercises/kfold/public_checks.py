"""The self-check of kfold."""

import numpy as np
from hypothesis import given, settings

from numgrade import probes, strategies
from numgrade.checks import fail, say

LINEAR = strategies.Formula(
    "lambda X, y: lambda rows: np.asarray(rows) @ np.linalg.lstsq(X, y, rcond=None)[0]"
)
MEAN = strategies.Formula("lambda X, y: lambda rows: np.full(len(rows), np.mean(y))")
EXAMPLE = {
    "fit": MEAN,
    "X": np.ones((3, 1)),
    "y": np.array([1.0, 2, 6]),
    "folds": [(np.array([2, 1]), np.array([0])), (np.array([0]), np.array([2, 1]))],
}


def assert_partition(kfold_indices, case):
    folds, rows = probes.splits_from(kfold_indices, case), list(range(case["n"]))
    sizes = [len(test) for _, test in folds]
    if len(folds) != case["k"]:
        fail(
            kfold_indices,
            case,
            say("The number of folds is %(got)s, not %(k)s.", got=len(folds), k=case["k"]),
        )
    if sorted(row for _, test in folds for row in test) != rows:
        fail(kfold_indices, case, say("The test parts do not cover each row exactly once."))
    if max(sizes) - min(sizes) > 1:
        fail(
            kfold_indices,
            case,
            say("The test parts have the sizes %(sizes)s, which differ by more than 1.", sizes=sizes),
        )
    if any(set(train) & set(test) for train, test in folds):
        fail(kfold_indices, case, say("A fold trains on rows that it also tests."), "leak")
    if any(sorted(train + test) != rows for train, test in folds):
        fail(kfold_indices, case, say("A training part is not exactly the rows outside its test part."))


def assert_seeded_shuffle(kfold_indices, seed):
    case = {"n": 60, "k": 3, "seed": seed}
    first, other, again = (
        probes.splits_from(kfold_indices, {**case, "seed": s}) for s in (seed, seed + 1, seed)
    )
    if first != again:
        fail(kfold_indices, case, say("The same seed gives different folds."))
    # Shuffling only within the parts, or only their order, leaves the same rows together.
    if sorted(first) == sorted(other):
        fail(
            kfold_indices,
            case,
            say("Another seed puts the same rows together: the seed does not shuffle them."),
        )


def assert_fits_on_training_rows(cv_error, rng):
    probes.assert_folds_held_out(cv_error, {"fit": LINEAR, **strategies.regression_data(rng, 14, 2)})


def test_folds(submission):
    """kfold_indices cuts 11 rows into 4 folds"""
    assert_partition(submission.kfold_indices, {"n": 11, "k": 4, "seed": 1})


def test_seed(submission):
    """The seed, and nothing else, decides the shuffle"""
    assert_seeded_shuffle(submission.kfold_indices, 0)


def test_too_many_folds(submission):
    """kfold_indices raises ValueError for more folds than rows"""
    probes.assert_rejects(submission.kfold_indices, {"n": 3, "k": 4, "seed": 1})


def test_method(submission):
    """Neither function uses scikit-learn"""
    probes.assert_avoids(submission.kfold_indices, {"n": 12, "k": 3, "seed": 1}, ["sklearn.*"])
    probes.assert_avoids(submission.cv_error, EXAMPLE, ["sklearn.*"])


def test_error_example(submission):
    """cv_error handles a small example that can be checked by hand, and leaves it unchanged"""
    probes.assert_returns(submission.cv_error, EXAMPLE, 11)
    probes.assert_inputs_unchanged(submission.cv_error, EXAMPLE)


@settings(max_examples=1)
@given(rng=strategies.generators())
def test_leak(submission, rng):
    """No model sees a held-out row while it is fitted"""
    assert_fits_on_training_rows(submission.cv_error, rng)
