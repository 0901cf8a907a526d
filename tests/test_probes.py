"""The probes on plain functions, as a practitioner would use them."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from numgrade import probes, strategies
from numgrade.model.findings import CheckFailed

rng = np.random.default_rng(0)
DATA = strategies.regression_data(rng, 12, 2)
FOLDS = strategies.make_folds(rng, [4, 4, 4])
TRAINING = probes.training_rows(FOLDS, 12)


def finding_of(probe, *args, **options):
    try:
        probe(*args, **options)
    except CheckFailed as failure:
        return failure.finding
    return None


def code_of(probe, *args, **options):
    return getattr(finding_of(probe, *args, **options), "code", None)


@pytest.mark.parametrize(
    ("got", "expected", "words"),
    [
        (np.array([]), [1.0, 2.0], "has shape (0,)"),
        (1.0, [1.0, 1.0], "has shape ()"),
        ([[1.0], [2.0]], [1.0, 2.0], "is a column"),
        ([2.0, 1.0], [1.0, 2.0], "wrong order"),
        ([1.0, np.nan], [1.0, 2.0], "is nan at [1]"),
        ([1.0, None], [1.0, np.nan], "should be an array"),
        (1e300, np.inf, "not inf"),
        ("edge", {"edge"}, "should be a set"),
        ((1.0,), (1.0, 2.0), "length 1"),
        (type("Yes", (), {"__eq__": lambda *_: True})(), 1.0, "not this Yes"),
    ],
)
def test_type_then_shape_then_values(got, expected, words):
    assert words in str(finding_of(probes.assert_returns, lambda: got, {}, expected).message)


def test_the_failing_call_can_be_pasted():
    seen = []

    def f(X, folds, lam, fit):
        seen.append((X, folds, lam, fit))

    case = {
        "X": np.array([[0.1, np.nan]] * 4),
        "folds": FOLDS,
        "lam": 1 / 3,
        "fit": strategies.Formula("lambda x: -x"),
    }
    eval(finding_of(probes.assert_returns, f, case, 1.0).example.call, {"f": f, "np": np})
    np.testing.assert_equal(seen[1][:3], seen[0][:3])
    assert seen[1][3](2) == -2


def fold_means(y, folds):
    out = np.zeros(len(y))
    for train, test in folds:
        out[test] = np.asarray(y)[train].mean()
    return out


def by_subtraction(y, folds):
    out = np.zeros(len(y))
    for train, test in folds:
        out[test] = (y.sum() - y[test].sum()) / len(train)
    return out


@pytest.mark.parametrize(
    ("function", "code"),
    [
        (fold_means, None),
        (by_subtraction, None),
        (lambda y, folds: fold_means(y, folds) + 1e-4 * y.std(), "leak"),
        (lambda y, folds: fold_means(y, folds) + np.median(y), "leak"),
        (lambda y, folds: fold_means(y, folds)[::-1], "wrong-result"),
        (lambda y, folds: np.sort(fold_means(y, folds) + np.arange(12) / 99), "wrong-result"),
        (lambda y, folds: fold_means(y, folds) + np.random.default_rng().random(), "wrong-result"),
    ],
)
def test_only_influence_is_called_a_leak(function, code):
    assert code_of(probes.assert_no_leak, function, {"y": DATA["y"], "folds": FOLDS}, {"y": TRAINING}) == code


def test_a_leak_is_narrowed_to_its_rows():
    def peeks(y):
        return np.r_[0, y[0], y[1], y[2] + y[5], y[3], y[4]]

    picture = finding_of(
        probes.assert_no_leak, peeks, {"y": DATA["y"][:6]}, {"y": probes.earlier_rows(6)}
    ).picture
    assert "Changing only row 5 of y moved row 3" in str(picture.caption)


def test_a_leak_through_a_column_of_labels():
    frame = pd.DataFrame({"shop": list("aabbc"), "size": [1, 2, 3, 4, 5]})
    may_depend = {"frame": probes.with_own_row(probes.earlier_rows(5))}

    def so_far(frame):
        return frame.groupby("shop").cumcount()

    def in_all(frame):
        return frame.groupby("shop")["size"].transform("count")

    assert code_of(probes.assert_no_leak, so_far, {"frame": frame}, may_depend) is None
    assert code_of(probes.assert_no_leak, in_all, {"frame": frame}, may_depend) == "leak"


def test_a_leak_probe_that_could_not_fail_is_refused():
    with pytest.raises(ValueError, match="allows everything"):
        probes.assert_no_leak(fold_means, {"y": DATA["y"], "folds": FOLDS}, {"y": np.ones((12, 12))})


@pytest.mark.parametrize(
    ("rows", "score", "code"),
    [
        (slice(6), lambda y, p: np.mean((y - p) ** 2), None),
        (slice(6), lambda y, p: np.sum((y - p) ** 2), None),
        (slice(9), lambda y, p: np.mean((y - p) ** 2), "leak"),
        ([*range(6), 11], lambda y, p: np.mean((y - p) ** 2), "leak"),
        (slice(6), lambda y, p: np.mean((y - y.mean() - p) ** 2), "leak"),
        (slice(6), lambda y, p: np.sqrt(np.mean((y - p) ** 2)), "wrong-result"),
        (slice(6), lambda y, p: np.mean((y - p[::-1]) ** 2), "wrong-result"),
        (slice(6), lambda y, p: np.var(y - p), "wrong-result"),
        (slice(6), lambda y, p: np.mean(y - p) ** 2, "wrong-result"),
        (slice(6), lambda y, p: np.mean((y[:, None] - p) ** 2), "wrong-result"),
    ],
)
def test_a_wrong_score_is_not_called_a_leak(rows, score, code):
    def error(X, y):
        return score(y[6:9], X[6:9] @ np.linalg.lstsq(X[rows], y[rows])[0])

    held_out = dict.fromkeys("Xy", range(6, 12))
    assert (
        code_of(probes.assert_only_scored, error, DATA, target="y", scored=[6, 7, 8], held_out=held_out)
        == code
    )


def test_a_generator_may_raise_when_it_is_first_iterated():
    def late(n):
        if n < 0:
            raise ValueError
        yield n

    assert [code_of(probes.assert_rejects, late, {"n": n}) for n in (-1, 1)] == [None, "wrong-result"]


def test_a_change_deep_in_an_argument_is_seen_and_does_not_reach_the_caller():
    before = repr(FOLDS)
    finding = finding_of(probes.assert_inputs_unchanged, lambda folds: folds[1][0].sort(), {"folds": FOLDS})
    assert "folds[1][0].sort()" in finding.place.excerpt[finding.place.line - finding.place.excerpt_start]
    assert (finding.code, repr(FOLDS)) == ("mutates-input", before)


@pytest.mark.parametrize(
    ("got", "expected", "code"),
    [
        (np.fft.fft([1, 2, 7]), np.fft.fft([1, 2, 7]) * (1 + 1e-12), None),
        (np.fft.fft([1, 2, 7]).conj(), np.fft.fft([1, 2, 7]), "wrong-result"),
        ([3.0, 1e-17j], np.array([3, 0], complex), None),
        (1 + 2j, 1 + 2j, None),
        (1.0, 1 + 2j, "wrong-result"),
        (1 + 2j, 1.0, "wrong-result"),
        ([24092.48, -5], [24092.48, 0.162], "wrong-result"),
        ([24092.48, 0.17], [24092.48, 0.162], "wrong-result"),
        ([24092.0, 0.1621], [24092.48, 0.162], None),
        ([24092.48, -3e-9], [24092.48, 2e-13], None),
        ([24092.48, 1e-4], [24092.48, 0], None),
        ([24092.48, -5], [24092.48, 0], "wrong-result"),
    ],
)
def test_complex_numbers_and_small_entries_beside_large_ones(got, expected, code):
    assert code_of(probes.assert_returns, lambda: got, {}, expected, rtol=1e-3) == code


@pytest.mark.parametrize(
    ("error", "leaky", "code"),
    [(6.5, 6.509196, None), (6.509196, 6.509196, "leak"), (6.500002, 6.500002, "leak"), (6.5, 6.5, None)],
)
def test_a_listed_leak_fails_within_the_tolerance(error, leaky, code):
    submission = SimpleNamespace(error=error)
    assert code_of(probes.assert_variable, submission, "error", 6.5, rtol=1e-2, leaky=[leaky]) == code


@pytest.mark.parametrize("sizes", [[10, 10, 10], [8, 10, 12]])
@pytest.mark.parametrize(
    ("solve", "code"),
    [
        (lambda A, b: np.linalg.lstsq(A, b, rcond=None)[0], None),
        (lambda A, b: np.linalg.solve(A.T @ A, A.T @ b), "normal-equations"),
    ],
)
def test_a_gram_matrix_of_a_folds_training_rows(sizes, solve, code):
    def coefficients(X, y, folds):
        return [solve(X[train], y[train]) for train, _ in folds]

    rng = np.random.default_rng(1)
    case = {**strategies.regression_data(rng, 30, 6), "folds": strategies.make_folds(rng, sizes)}
    assert code_of(probes.assert_no_gram, coefficients, case) == code
