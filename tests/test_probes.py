"""The probes on plain functions, as a practitioner would use them."""

import numpy as np
import pandas as pd
import pytest
import scipy.linalg
import scipy.sparse.linalg

from numgrade import probes, strategies
from numgrade.model.findings import CheckFailed

rng = np.random.default_rng(0)
DATA = strategies.regression_data(rng, 12, 2)
FOLDS = strategies.make_folds(rng, [4, 4, 4])
TRAINING = probes.training_rows(FOLDS, 12)
SYSTEM = {"A": rng.standard_normal((9, 6)), "b": rng.standard_normal(9)}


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


def by_qr(A, b):
    Q, R = np.linalg.qr(A)
    return np.linalg.solve(R, Q.T @ b)


def inline(A, b):
    return scipy.linalg.solve(A.T @ A, A.T @ b)


def equilibrated(A, b):
    d = np.linalg.norm(A, axis=0)
    return np.linalg.solve((A / d).T @ (A / d), (A / d).T @ b) / d


def eliminated_on_lists(A, b):
    M = [[float(u @ v) for v in [*A.T, b]] for u in A.T]
    for i in range(6):
        for k in set(range(6)) - {i}:
            M[k] = [v - M[k][i] / M[i][i] * u for u, v in zip(M[i], M[k])]
    return [row[6] / row[i] for i, row in enumerate(M)]


def after_pivoted_qr(A, b):
    Q, R, order = scipy.linalg.qr(A, mode="economic", pivoting=True)
    return np.linalg.solve(R.T @ R, R.T @ Q.T @ b)[np.argsort(order)]


def sparse(A, b):
    M = scipy.sparse.csc_array(A)
    return scipy.sparse.linalg.spsolve(M.T @ M, A.T @ b)


def guarded_by_an_assertion(A, b):
    x = inline(A, b)
    assert np.allclose(A.T @ (A @ x - b), 0, atol=1e-6)
    return x


def only_asserted(A, b):
    x, G = by_qr(A, b), A.T @ A
    assert np.allclose(G @ x, A.T @ b)
    return x


def only_gives_up(A, b):
    x = by_qr(A, b)
    return x if np.allclose(x, inline(A, b)) else np.full(6, np.nan)


def only_for_scale(A, b):
    G = A.T @ A
    return by_qr(A / np.linalg.norm(G), b / np.linalg.norm(G))


@pytest.mark.parametrize(
    "solver", [inline, sparse, equilibrated, eliminated_on_lists, after_pivoted_qr, guarded_by_an_assertion]
)
def test_a_gram_matrix_is_found_however_it_is_spelled(solver):
    assert code_of(probes.assert_no_gram, solver, SYSTEM) == "normal-equations"


@pytest.mark.parametrize("solver", [by_qr, only_asserted, only_gives_up, only_for_scale])
def test_a_gram_matrix_that_does_not_reach_the_result_is_no_fault(solver):
    assert code_of(probes.assert_no_gram, solver, SYSTEM) is None


@pytest.mark.parametrize("lam", [1e3, 1e6, 1e9, 1e12])
def test_the_triangular_factor_is_no_gram_matrix_under_a_huge_penalty(lam):
    def ridge(A, b):
        return by_qr(np.r_[A, np.sqrt(lam) * np.eye(6)], np.r_[b, np.zeros(6)])

    assert code_of(probes.assert_no_gram, ridge, SYSTEM) is None


def test_the_finding_names_the_line_and_the_solver():
    finding = finding_of(probes.assert_no_gram, guarded_by_an_assertion, SYSTEM)
    assert finding.place.line == inline.__code__.co_firstlineno + 1
    assert str(finding.message).endswith("AᵀA, passed to scipy.linalg.solve.")


def test_a_matrix_too_small_to_recognise_is_refused():
    with pytest.raises(ValueError, match="at least 3"):
        probes.assert_no_gram(by_qr, {"A": SYSTEM["A"][:2, :2], "b": SYSTEM["b"][:2]})


@pytest.mark.parametrize(
    ("solver", "code"),
    [
        (lambda A, b, solve=np.linalg.lstsq: solve(A, b)[0], "forbidden-call"),
        (lambda A, b: np.linalg.pinv(np.diag(b)) @ b, "forbidden-call"),
        (lambda A, b: np.polyfit(A[:, 0], b, 2), "forbidden-call"),
        (lambda A, b: [np.linalg.lstsq(A, b), by_qr(A, b)][1], None),
    ],
)
def test_a_forbidden_routine_counts_only_if_it_reaches_the_result(solver, code):
    assert code_of(probes.assert_avoids, solver, SYSTEM, ["*.lstsq", "*.pinv"]) == code


def test_a_budget_counts_only_calls_that_reach_the_result():
    def values(A, used):
        return [np.linalg.svd(A + k)[1] for k in range(3)][:used]

    codes = [
        code_of(probes.assert_at_most, values, {"A": SYSTEM["A"], "used": n}, ["*.svd"], 1) for n in (1, 2)
    ]
    assert codes == [None, "too-much-work"]


@pytest.mark.parametrize(
    ("solver", "code"),
    [
        (by_qr, None),
        (lambda A, b: np.linalg.solve(A.T @ A, A.T @ b), "unstable"),
        (lambda A, b: 2 * by_qr(A, b), "wrong-result"),
    ],
)
def test_a_wrong_formula_is_not_called_unstable(solver, code):
    problems = []
    for kappa in (1e2, 1e6, 1e10):
        A = strategies.with_singular_values(np.random.default_rng(1), 12, 4, np.geomspace(1, 1 / kappa, 4))[0]
        problems.append(probes.Problem({"A": A, "b": A @ np.ones(4)}, np.ones(4), kappa))
    assert code_of(probes.assert_stable, solver, problems) == code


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
