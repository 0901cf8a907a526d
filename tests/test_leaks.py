"""Leaks in the tails, in a function's own blocks and in splits, and the slips that must not be taken for them."""

import itertools

import numpy as np
import pytest

from numgrade import probes, strategies
from numgrade.model.findings import CheckFailed
from numgrade.probes.leaks.perturbation import trials

CASES = strategies.fold_cases(np.random.default_rng(0))


def code_of(probe, *args, **options):
    try:
        probe(*args, **options)
    except CheckFailed as failure:
        return failure.finding.code
    return None


def mse(y, predictions):
    return np.mean((y - predictions) ** 2)


def z_clipped(values, like):
    return np.clip(values, like.mean(0) - 3 * like.std(0), like.mean(0) + 3 * like.std(0))


@pytest.mark.parametrize(
    ("score", "code"),
    [
        (lambda y, test, p: mse(y[test], p), None),
        (lambda y, test, p: mse(y[test], np.clip(p, -5, 9)), None),
        (lambda y, test, p: mse(y[test], np.minimum(p, y.max())), "leak"),
        (lambda y, test, p: mse(y[test], np.maximum(p, y.min())), "leak"),
        (lambda y, test, p: mse(y[test], z_clipped(p, y)), "leak"),
        (lambda y, test, p: mse(y[test], np.clip(p, y[test].min(), y[test].max())), "leak"),
        (lambda y, test, p: mse(y[test], p) / y.var(), "wrong-result"),
        (lambda y, test, p: np.median((y[test] - p) ** 2), "wrong-result"),
        (lambda y, test, p: np.mean(np.sort((y[test] - p) ** 2)[:-1]), "wrong-result"),
    ],
)
def test_a_leak_in_the_tails_is_told_from_a_robust_score(score, code):
    def cv_error(X, y, folds):
        return np.mean([score(y, b, X[b] @ np.linalg.lstsq(X[a], y[a])[0]) for a, b in folds])

    assert code_of(probes.assert_folds_held_out, cv_error, CASES[1]) == code


@pytest.mark.parametrize("bound", [np.max, np.min])
def test_rows_are_shifted_both_ways(bound):
    def peeks(y):
        return np.r_[0, y[0], bound(y)]

    # The last value is the least for one bound, and the largest for the other.
    y = np.array([5.0, 4, 3 if bound is np.max else 6])
    assert code_of(probes.assert_no_leak, peeks, {"y": y}, {"y": probes.earlier_rows(3)}) == "leak"


def block_error(scale_by="train", level_by="train", offset=0, cut=np.array_split, score=mse, bound=False):
    def cv_error(X, y, k, lam):
        rows, errors = np.arange(len(y)), []
        for block in cut(rows, k):
            parts = {"train": np.delete(rows, block), "block": block, "all": rows}
            train, sd = parts["train"], X[parts[scale_by]].std(axis=0)
            Z, level = (X - X[train].mean(axis=0)) / np.where(sd > 0, sd, 1), y[parts[level_by]].mean()
            gram = Z[train].T @ Z[train] + lam * np.eye(X.shape[1])
            predictions = Z[block] @ np.linalg.solve(gram, Z[train].T @ y[train] + offset) + level
            if bound:
                predictions = np.clip(predictions, y[parts[bound]].min(), y[parts[bound]].max())
            errors.append(score(y[block], predictions))
        return np.mean(errors)

    return cv_error


def leaks_in_leave_one_out(X, y, k, lam):
    return block_error(scale_by="all" if k == len(y) else "train")(X, y, k, lam)


@pytest.mark.parametrize(
    ("function", "code"),
    [
        (block_error(), None),
        (block_error(scale_by="all"), "leak"),
        (block_error(scale_by="block"), "leak"),
        (block_error(level_by="all"), "leak"),
        (block_error(level_by="block"), "leak"),
        (block_error(bound="all"), "leak"),
        (leaks_in_leave_one_out, "leak"),
        # Each of these breaks what one of the experiments would otherwise take for granted.
        (block_error(offset=1), None),
        (block_error(bound="train"), None),
        (block_error(cut=lambda rows, k: [rows[i::k] for i in range(k)]), None),
        (block_error(score=lambda y, p: np.var(y - p)), None),
        (block_error(score=lambda y, p: np.sqrt(mse(y, p))), None),
        (block_error(score=lambda y, p: np.median((y - p) ** 2)), None),
    ],
)
def test_only_a_leak_between_blocks_is_accused(function, code):
    def arrange(X, y, k, lam):
        return {"X": X, "y": y, "k": k, "lam": lam}

    assert code_of(probes.assert_blocks_held_out, function, arrange) == code


@pytest.mark.parametrize(
    ("split", "gap", "code"),
    [
        (([0, 3], [1, 2]), None, None),
        (([0, 1], [1, 2]), None, "leak"),
        (([0, 3], [1, 2]), 0, "leak"),
        (([0, 1], [3, 4]), 1, None),
        (([0, 1, 2], [3, 4]), 1, "leak"),
        (([3, 4], [0, 1]), 1, None),
    ],
)
def test_splits_leak_by_overlap_or_by_reaching_the_gap(split, gap, code):
    assert code_of(probes.assert_splits_held_out, lambda: [split], {}, gap) == code


def test_only_cases_with_other_results_are_suspect():
    def slips(x):
        return 1 / x if x < 3 else 0

    cases = [{"x": x} for x in range(6)]
    suspects = probes.suspect_cases(slips, lambda x: 1 / max(x, 1), cases, most=2)
    assert list(suspects) == [{"x": 3}, {"x": 4}]


def test_covering_folds_test_each_row_once_and_keep_values_to_train_on():
    for case in strategies.fold_cases(np.random.default_rng(1), cover=True):
        assert sorted(np.concatenate([test for _, test in case["folds"]])) == list(range(len(case["y"])))
        for heavy in (False, True):
            X = strategies.with_gaps(case, heavy)["X"]
            assert np.isnan(X).any()
            for train, test in case["folds"]:
                assert not set(train) & set(test)
                assert (~np.isnan(X[train])).sum(axis=0).min() >= 2


def test_the_seed_changes_only_the_last_digits():
    one, other = (strategies.steady_data(np.random.default_rng(seed), 12, 3)["X"] for seed in (1, 2))
    assert 0 < np.abs(one - other).max() < 0.05


def masks_of(n):
    train = probes.training_rows(strategies.make_folds(np.random.default_rng(0), [n // 3] * 3), n)
    in_sample = np.tile(np.arange(n) < 2 * n // 3, (n, 1))
    return [train, probes.with_own_row(train), probes.with_own_row(probes.earlier_rows(n, 2)), in_sample]


@pytest.mark.parametrize("n", [12, 150])
def test_the_trials_try_every_forbidden_pair_and_no_other(n):
    for allowed in masks_of(n):
        for outputs in (np.arange(n), np.arange(n)[:5:-1]):
            tried = np.zeros((len(outputs), n), bool)
            for rows, tested in trials(allowed[outputs], outputs):
                tried[np.ix_(tested, rows)] = True
            assert (tried == ~allowed[outputs]).all()


def test_long_folds_take_few_trials():
    counts = [len(trials(allowed, np.arange(768))) for allowed in masks_of(768)]
    assert counts == [3, 3 * 2 * 8, 768, 1]


@pytest.mark.parametrize(("peeks", "code"), [(0, None), (1, "leak")])
def test_one_row_that_peeks_at_one_other_is_found_among_many(peeks, code):
    def predict(x):
        out = x - np.repeat([x[100:].mean(), x[:100].mean()], 100)
        out[37] += peeks * x[38]
        return out

    train = probes.training_rows([(range(100), range(100, 200)), (range(100, 200), range(100))], 200)
    case = {"x": np.random.default_rng(0).normal(size=200)}
    assert code_of(probes.assert_no_leak, predict, case, {"x": probes.with_own_row(train)}) == code


LONG = np.random.default_rng(0).normal(size=2000)
LONG_FOLDS = strategies.make_folds(np.random.default_rng(0), [400] * 5)


def out_of_fold(x):
    out = np.empty(len(x))
    for train, test in LONG_FOLDS:
        out[test] = x[test] - x[train].mean()
    return out


def peeks_once(x):
    one, other = LONG_FOLDS[2][1][[10, 300]]
    return out_of_fold(x) + x[other] * (np.arange(len(x)) == one)


@pytest.mark.parametrize(
    ("function", "in_time"),
    [
        (lambda x: out_of_fold(x / x.std()), False),
        (peeks_once, False),
        (lambda x: x + np.r_[0, x[:-1]], True),
    ],
)
def test_a_leak_among_2000_rows_takes_few_calls(function, in_time):
    allowed = (
        probes.earlier_rows(2000) if in_time else probes.with_own_row(probes.training_rows(LONG_FOLDS, 2000))
    )

    def counted(x):
        next(calls_made)
        return function(x)

    calls_made = itertools.count()
    assert code_of(probes.assert_no_leak, counted, {"x": LONG}, {"x": allowed}, timeline=in_time) == "leak"
    assert 100 < next(calls_made) <= 300


def test_many_right_values_in_the_wrong_places_are_no_leak():
    folds = strategies.make_folds(np.random.default_rng(0), [100] * 3)

    def in_fold_order(x):
        return np.concatenate([x[test] - x[train].mean() for train, test in folds])

    allowed = probes.with_own_row(probes.training_rows(folds, 300))
    assert code_of(probes.assert_no_leak, in_fold_order, {"x": LONG[:300]}, {"x": allowed}) == "wrong-result"
