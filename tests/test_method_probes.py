"""The probes that judge how a result was computed, on plain functions."""

import subprocess
import sys

import numpy as np
import pytest
import scipy.linalg
import scipy.sparse.linalg

from numgrade import probes, strategies
from numgrade.instrument.lapack import expose_lapack
from numgrade.model.findings import CheckFailed
from numgrade.probes.routines import FAMILIAR, routines_near, watchable

rng = np.random.default_rng(0)
SYSTEM = {"A": rng.standard_normal((9, 6)), "b": rng.standard_normal(9)}


def finding_of(probe, *args, **options):
    try:
        probe(*args, **options)
    except CheckFailed as failure:
        return failure.finding
    return None


def code_of(probe, *args, **options):
    return getattr(finding_of(probe, *args, **options), "code", None)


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


def standardised_with_intercept(A, b):
    Z = np.c_[np.ones(len(A)), (A - A.mean(axis=0)) / A.std(axis=0)]
    return np.linalg.solve(Z.T @ Z, Z.T @ b)


def one_block(A, b):
    block = A[:, 2:5]
    return np.linalg.solve(block.T @ block + np.eye(3), block.T @ b)


def rotated(A, b):
    Q, R = np.linalg.qr(A)
    return R.T @ np.linalg.solve(R @ R.T + np.eye(6), Q.T @ b)


def cholesky_qr_twice(A, b):
    Q, R = A, np.eye(6)
    for _ in range(2):
        T = np.linalg.cholesky(Q.T @ Q).T if Q is A else np.linalg.qr(Q, "r")
        Q, R = Q @ np.linalg.inv(T), T @ R
    return np.linalg.solve(R, Q.T @ b)


def semi_normal_and_refined(A, b):
    R, x = np.linalg.qr(A, "r"), np.zeros(6)
    for _ in range(3):
        x += scipy.linalg.cho_solve((R, False), A.T @ (b - A @ x))
    return x


def compared_with_semi_normal(A, b):
    Q, R = np.linalg.qr(A)
    print(scipy.linalg.cho_solve((R, False), A.T @ b))
    return np.linalg.solve(R, Q.T @ b)


def in_a_dict(A, b):
    return {"method": "normal", "x": inline(A, b)}


def beside_a_nan(A, b):
    return np.r_[np.nan, inline(A, b)]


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


def scaled_by_its_eigenvalue(A, b):
    size = np.linalg.eigvalsh(A.T @ A)[-1]
    return by_qr(A / size, b / size)


def only_chooses_a_method(A, b):
    x = by_qr(A, b)
    return x if np.allclose(x, inline(A, b), rtol=1e-13, atol=0) else by_qr(A[::-1], b[::-1])


def diagonal_in_the_singular_basis(A, b):
    V = np.linalg.svd(A)[2].T
    Z = A @ V
    return V @ np.linalg.solve(Z.T @ Z, Z.T @ b)


@pytest.mark.parametrize(
    "solver",
    [
        inline,
        sparse,
        equilibrated,
        eliminated_on_lists,
        after_pivoted_qr,
        guarded_by_an_assertion,
        standardised_with_intercept,
        one_block,
        rotated,
        cholesky_qr_twice,
        semi_normal_and_refined,
        in_a_dict,
        beside_a_nan,
    ],
)
def test_a_gram_matrix_is_found_however_it_is_spelled(solver):
    assert code_of(probes.assert_no_gram, solver, SYSTEM) == "normal-equations"


@pytest.mark.parametrize(
    "solver",
    [
        by_qr,
        only_asserted,
        only_gives_up,
        only_for_scale,
        scaled_by_its_eigenvalue,
        only_chooses_a_method,
        compared_with_semi_normal,
        diagonal_in_the_singular_basis,
    ],
)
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
    with pytest.raises(ValueError, match="rank 2 or more"):
        probes.assert_no_gram(by_qr, {"A": SYSTEM["A"][:, :1], "b": SYSTEM["b"]})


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


@pytest.mark.parametrize("columns", [2, 3, 4])
@pytest.mark.parametrize(
    ("solver", "code"), [(by_qr, None), (inline, "normal-equations"), (equilibrated, "normal-equations")]
)
def test_a_small_gram_matrix_is_found_too(solver, code, columns):
    assert code_of(probes.assert_no_gram, solver, {**SYSTEM, "A": SYSTEM["A"][:, :columns]}) == code


def test_one_triangle_of_a_small_gram_matrix_is_enough():
    def by_syrk(A, b):
        return scipy.linalg.solve(scipy.linalg.blas.dsyrk(1, A.T), A.T @ b, assume_a="pos")

    assert code_of(probes.assert_no_gram, by_syrk, {**SYSTEM, "A": SYSTEM["A"][:, :3]}) == "normal-equations"


def test_whole_numbers_that_recur_in_their_gram_matrix_accuse_nobody():
    A = np.array([[1.0, 1, 2, 0], [1, 2, 0, 3], [2, 0, 1, 4], [0, 3, 4, 1]])
    A = scipy.linalg.block_diag(A, [[1, 1], [1, 1.5]])
    assert code_of(probes.assert_no_gram, by_qr, {"A": A, "b": np.arange(6.0)}) is None


@pytest.mark.parametrize("basis", [np.polynomial.legendre.legvander, np.polynomial.chebyshev.chebvander])
@pytest.mark.parametrize(("solver", "code"), [(by_qr, None), (inline, "normal-equations")])
def test_a_gram_matrix_in_another_basis(basis, solver, code):
    t = np.linspace(0, 3, 13)  # Symmetric about its middle, so that half of the columns are orthogonal.

    def fit(t, y):
        return solver(basis(t / 1.5 - 1, 6), y)

    bases = strategies.polynomial_bases(t, 6)
    assert code_of(probes.assert_no_gram, fit, {"t": t, "y": np.cos(t)}, of={"V": bases}) == code


@pytest.mark.parametrize(
    ("solver", "code"),
    [
        (by_qr, None),
        (inline, "normal-equations"),
        (lambda A, b: np.linalg.lstsq(A, b)[0], "forbidden-call"),
        (lambda A, b: np.linalg.lstsq(A.T @ A, A.T @ b)[0], "normal-equations"),
        (lambda A, b: {"x": np.linalg.lstsq(A, b)[0], "rank": np.nan}, "forbidden-call"),
        (lambda A, b: scipy.linalg.lapack.dgels(A, b)[1], "forbidden-call"),
    ],
)
def test_one_traced_call_serves_both_rules(solver, code):
    assert code_of(probes.assert_no_gram, solver, SYSTEM, avoiding=["*.lstsq", "*.?gels"]) == code


@pytest.mark.parametrize(
    ("pattern", "function"),
    [
        ("numpy.polyfit", lambda A, b: np.polyfit(A[:, 0], b, 1)),
        ("numpy.median", lambda A, b: np.median(b)),
        ("*.solve_triangular", lambda A, b: scipy.linalg.solve_triangular(A[:6], b[:6])),
    ],
)
def test_a_routine_is_watched_under_the_name_that_users_know(pattern, function):
    assert code_of(probes.assert_avoids, function, SYSTEM, [pattern]) == "forbidden-call"


@pytest.mark.parametrize(
    "pattern",
    ["numpy.linalg.lstqs", "numpy.dot", "numpy.sqrt", "math.*", "sklern.*", "scipy.linalg.qr_insert"],
)
def test_a_pattern_that_could_never_match_is_refused(pattern):
    with pytest.raises(ValueError, match="matches no routine that can be watched"):
        probes.assert_avoids(by_qr, SYSTEM, ["*.pinv", pattern])


def test_one_pattern_is_not_read_letter_by_letter():
    with pytest.raises(ValueError, match="a list of patterns"):
        watchable("*.lstsq")


def test_each_familiar_routine_can_be_watched():
    expose_lapack()
    modules = {name.rpartition(".")[0] for name in FAMILIAR}
    assert set(FAMILIAR) <= {name for module in modules for name in routines_near(f"{module}.*")}


def test_the_usual_patterns_are_accepted_with_no_library_imported():
    patterns = "sklearn.* scipy.optimize.* *.pinvh *.?gels* *.svds scipy.sparse.linalg.*qmr numpy.linalg.cond"
    code = (
        "import sys; from numgrade.probes.routines import watchable; watchable(sys.argv[1:]);"
        "assert not {'sklearn', 'scipy'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code, *patterns.split()], check=True)


def test_scipy_still_looks_lapack_up_where_we_put_it():
    expose_lapack()
    routine = scipy.linalg.get_lapack_funcs("gesvx", dtype=float)
    assert hasattr(routine, "__code__"), "scipy no longer takes LAPACK from _flapack: mend runtime/lapack.py"


@pytest.mark.parametrize(
    ("got", "code"),
    [([[2.0], [1.0]], None), ({"a": 1, "b": 2}, None), ([1, 2, 2], "wrong-result"), ([1, 3], "wrong-result")],
)
def test_the_same_numbers_in_another_layout(got, code):
    assert code_of(probes.assert_same_numbers, lambda: got, lambda: np.array([1.0, 2]), {}) == code
