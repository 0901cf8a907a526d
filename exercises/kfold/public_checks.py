"""The self-check of kfold."""

import numpy as np

from numgrade import probes, strategies
from numgrade.checks import fail, following, say

# Any shift or scaling of the data changes this model's predictions, so none can cancel.
LINEAR = strategies.Formula(
    "lambda X, y: lambda rows: np.asarray(rows) @ np.dot(y, X) / (1 + np.sum(np.asarray(X) ** 2))"
)
MEAN = strategies.Formula("lambda X, y: lambda rows: np.full(len(rows), np.mean(y))")
EXAMPLE = {
    "fit": MEAN,
    "X": np.ones((3, 1)),
    "y": np.array([1.0, 2, 6]),
    "folds": [(np.array([2, 1]), np.array([0])), (np.array([0]), np.array([2, 1]))],
}
# Remainders of every size, leave-one-out, a k for which k * (n / k) falls short of n, and many rows.
SIZES = [(11, 4), (11, 3), (9, 4), (10, 4), (2, 2), (5, 5), (15, 11), (12, 10), (7, 2), (300, 7)]
RARE_SIZES = [(3, 2), (6, 5), (20, 10), (25, 5), (40, 40), (101, 20), (1100, 3)]
IMPOSSIBLE = [{"n": n, "k": k, "seed": 2} for n, k in [(5, 6), (5, 1), (5, 0), (5, -2), (1, 1), (0, 2)]]


def seed(rng):
    return int(rng.integers(1, 10**6))


def splittings(rng):
    same = seed(rng)
    return [{"n": n, "k": k, "seed": same} for n, k in SIZES + RARE_SIZES]


def error_cases(rng):
    return [{"fit": LINEAR, **case} for case in strategies.fold_cases(rng, columns=2)]


def twins(rng):
    """The same call with one thing changed at a time."""
    case = {"fit": LINEAR, **strategies.steady_data(rng, 6, 2), "folds": strategies.steady_folds([3, 3])}
    other_folds = [(train[1:], test) for train, test in case["folds"]]
    return [*strategies.near_twins(case, "y", "X"), {**case, "fit": MEAN}, {**case, "folds": other_folds}]


def assert_partition(kfold_indices, case):
    folds, rows = probes.splits_from(kfold_indices, case), list(range(case["n"]))
    sizes = [len(test) for _, test in folds]
    if len(folds) != case["k"]:
        message = say("The number of folds is %(got)s, not %(k)s.", got=len(folds), k=case["k"])
        fail(kfold_indices, case, message)
    if sorted(row for _, test in folds for row in test) != rows:
        fail(kfold_indices, case, say("The test parts do not cover each row exactly once."))
    if max(sizes) - min(sizes) > 1:
        message = say("The test parts have the sizes %(sizes)s, which differ by more than 1.", sizes=sizes)
        fail(kfold_indices, case, message)
    if any(sorted(train + test) != rows for train, test in folds):
        probes.assert_splits_held_out(kfold_indices, case)
        fail(kfold_indices, case, say("A training part is not exactly the rows outside its test part."))


def has_run(folds):
    return any(len(test) > 9 and test[-1] - test[0] < len(test) for _, test in folds)


def assert_seeded_shuffle(kfold_indices, seed):
    # Rows left over, two halves, and parts of two rows: a shortcut for any of these may skip the seed.
    for n, k, one in [(66, 12, 0), (60, 2, seed), (30, 15, seed)]:
        case = {"n": n, "k": k, "seed": one}
        first, other, again = (
            probes.splits_from(kfold_indices, {**case, "seed": s}) for s in (one, one + 1, one)
        )
        if first != again:
            fail(kfold_indices, case, say("The same seed gives different folds."))
        # Shuffling only within the parts, or only their order, leaves the same rows together.
        if sorted(first) == sorted(other):
            message = say("Another seed puts the same rows together: the seed does not shuffle them.")
            fail(kfold_indices, case, message)
        if has_run(first) and has_run(other):
            fail(kfold_indices, case, say("The parts are runs of consecutive rows, which is no shuffle."))


def assert_fits_on_training_rows(cv_error, reference, cases):
    for case in probes.suspect_cases(cv_error, reference, following(cv_error, cases, first=4), most=2):
        probes.assert_folds_held_out(cv_error, case)


@strategies.drawn(cases=splittings)
def test_folds(submission, cases):
    """kfold_indices cuts the rows into balanced folds, whatever the sizes"""
    for case in following(submission.kfold_indices, cases, first=len(SIZES)):
        assert_partition(submission.kfold_indices, case)


def test_seed(submission):
    """The seed, and nothing else, decides the shuffle"""
    assert_seeded_shuffle(submission.kfold_indices, 7)


def test_impossible(submission):
    """kfold_indices raises ValueError for too many or too few folds"""
    for case in IMPOSSIBLE:
        probes.assert_rejects(submission.kfold_indices, case)


def test_method(submission):
    """Neither function uses scikit-learn"""
    probes.assert_avoids(submission.kfold_indices, {"n": 14, "k": 4, "seed": 1}, ["sklearn.*"])
    probes.assert_avoids(submission.cv_error, EXAMPLE, ["sklearn.*"])


def test_error_example(submission):
    """cv_error handles a small example that can be checked by hand, and leaves it unchanged"""
    probes.assert_returns(submission.cv_error, EXAMPLE, 11)
    probes.assert_inputs_unchanged(submission.cv_error, EXAMPLE)


@strategies.drawn(cases=error_cases)
def test_leak(submission, reference, cases):
    """No model sees a held-out row while it is fitted"""
    assert_fits_on_training_rows(submission.cv_error, reference.cv_error, cases)


@strategies.drawn(cases=error_cases, repeated=twins)
def test_errors(submission, reference, cases, repeated):
    """cv_error is right on ordinary and on awkward data"""
    for case in repeated + cases:
        probes.assert_matches(submission.cv_error, reference.cv_error, case)
    probes.assert_inputs_unchanged(submission.cv_error, cases[0])
