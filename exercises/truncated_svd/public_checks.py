"""The self-check of truncated_svd.

A pool is two lists of cases: those that always run, and those that run while a branch has not been reached.
"""

import numpy as np

from numgrade import probes, strategies
from numgrade.checks import following

FORBIDDEN = ["sklearn.*", "*.matrix_rank", "*.lstsq", "*.pinv", "*.pinvh", "*.?gels*"]
RTOL = 1e-4  # Lost digits are the stability check's business, and are charged there alone.


def case_of(rng, m, n, values, rtol):
    A = strategies.with_singular_values(rng, m, n, np.asarray(values)[: min(m, n)])[0]
    return {"A": A, "b": strategies.clear_of_zero(rng, m), "rtol": rtol}


def diagonal(rng, values, rtol, shape=None):
    """Its singular values are computed exactly, so they can lie on the threshold, or far below rounding."""
    A = np.eye(*shape or (len(values),) * 2)
    A[np.diag_indices(len(values))] = np.multiply(values, 2.0 ** rng.integers(1, 6))
    return {"A": A, "b": strategies.clear_of_zero(rng, len(A)), "rtol": rtol}


def with_b(rng, matrices, rtol):
    return [{"A": A, "b": strategies.clear_of_zero(rng, len(A)), "rtol": rtol} for A in matrices]


def shaped(rng):
    """Two directions are kept, of all that each shape has; then every one, and matrices without full rank."""
    cases = [case_of(rng, m, n, [40, 12, *np.linspace(2, 1, 20)], 0.1) for m, n in strategies.shapes()]
    whole = [{**case, "rtol": 0.001} for case in cases]
    odd = strategies.coincidences(strategies.easy_system(rng, 7, 3)["A"])
    lacking = with_b(rng, [*odd[3:], odd[4].T.copy()], 1e-5)
    special = with_b(rng, strategies.special_matrices(rng), 0.235)
    del special[2:4]  # A triangular matrix may have a singular value anywhere.
    usual = [*cases[:6], case_of(rng, 3, 5, [0.04, 0.01, 0.001], 0.1), whole[0], *lacking]
    usual.append(diagonal(rng, [8, 4, 0], 0.1))  # Above, only chance makes a singular value exactly 0.
    return usual, cases[6:] + special + whole[1:]


def on_the_edge(rng):
    """On and beside the threshold, then tiny and huge data. A rounded key takes the calls in a row for one."""
    close = case_of(rng, 6, 5, [5, 4.5, 4, 0.55, 0.45], 0.1)
    tiny, huge = strategies.rescaled(close, A=1, b=1)
    first, second, _ = strategies.near_twins(tiny, "b")
    lower = 1e-15 * case_of(rng, 6, 5, [5, 1, 0.1, 0.1, 0], 0.1)["A"]
    calls = [first, second, {**second, "A": lower}, {**second, "rtol": 0.12}]
    exact = [
        diagonal(rng, [8, 4, 2], 0.25),
        diagonal(rng, [2 + 2.0**-30, -8, 8], 0.25, (4, 3)),
        diagonal(rng, [8, 4, 0], 0.0),
        diagonal(rng, [0, 0], 0.1, (3, 2)),
        diagonal(rng, [0, 0], 0.0, (2, 3)),
        diagonal(rng, [8, 4], 1.0, (2, 3)),
        diagonal(rng, [-2], 2.0),
    ]
    rare = [diagonal(rng, [0], 0.1, shape) for shape in [(3, 1), (1, 3)]]
    for m, n in [(5, 3), (3, 3), (3, 5)]:
        case = case_of(rng, m, n, [40, 12, 2], 0.1)
        rare += [case, {**case, "rtol": 0.0}, *strategies.rescaled(case, A=1, b=1)]
    return [*exact, close, *calls, huge], rare


def faint(rng):
    """Directions that count, although their squares are lost in rounding."""
    dense = [case_of(rng, m, n, [1, 1e-5, 1e-11, 1e-14], 1e-12) for m, n in [(7, 4), (4, 4), (4, 7)]]
    return [diagonal(rng, [1, 1e-20], 0.0), diagonal(rng, [1, 1e-18, 1e-22], 1e-20), *dense], []


def method_cases(rng):
    """Each shape, with directions to drop and with full rank; then with rtol = 0, and tiny and huge."""
    sizes = [(8, 6), (6, 8), (6, 6), (9, 3), (3, 40), (130, 6), (6, 20), (24, 12), (7, 2), (2, 7)]
    cases = []
    for tail, rtol in [(1e-5, 1e-3), (0.2, 1e-3), (1e-6, 1e-9), (0.2, 0.0)]:
        for m, n in sizes if rtol == 1e-3 else sizes[:3]:
            case = case_of(rng, m, n, [*np.geomspace(1, 0.3, min(m, n) - 1), tail], rtol)
            cases.append({**case, "b": case["A"] @ rng.standard_normal(n)})
    return [cases.pop(len(sizes)), *cases, *strategies.rescaled(cases[0], A=1, b=1)]


def truncated_sweeps(rng):
    """Four directions are kept, down to 1/κ; the others lie a hundred times lower, or there are none."""
    usual = [(12, 6, 3e2), (6, 9, 3e2), (6, 6, 1e4), (12, 6, 1e6), (6, 9, 1e8), (12, 4, 1e8), (6, 6, 1e10)]
    usual += [(12, 6, 1e10)]
    rare = [(m, n, 1e8) for m, n in [(4, 4), (4, 9), (6, 40), (130, 6), (130, 4), (24, 12)]]
    problems = []
    for m, n, kappa in usual + rare:
        values = np.r_[np.geomspace(1, 1 / kappa, 4), np.full(min(m, n) - 4, 0.01 / kappa)]
        A, _, V = strategies.with_singular_values(rng, m, n, values)
        x = V[:, :4] @ rng.uniform(0.5, 1.5, 4)
        problems.append(probes.Problem({"A": A, "b": A @ x, "rtol": 0.1 / kappa}, x, kappa))
    return problems


def without_b(case):
    return {"A": case["A"], "rtol": case["rtol"]}


def assert_ranks(submission, reference, pool):
    usual, rare = pool
    for case in following(submission.numerical_rank, usual + rare, first=len(usual)):
        probes.assert_matches(submission.numerical_rank, reference.numerical_rank, without_b(case))


def assert_solves(submission, reference, pool):
    usual, rare = pool
    for case in following(submission.tsvd_solve, usual + rare, first=len(usual)):
        probes.assert_matches(submission.tsvd_solve, reference.tsvd_solve, case, rtol=RTOL)


def assert_own_count(numerical_rank, cases):
    # A count moves only where there are directions to drop, so a branch must be met by such a case first.
    for case in following(numerical_rank, cases[1:], first=3):
        probes.assert_no_gram(numerical_rank, without_b(case), avoiding=FORBIDDEN)


def assert_own_solver(tsvd_solve, cases):
    for case in following(tsvd_solve, cases, first=4):
        probes.assert_no_gram(tsvd_solve, case, avoiding=FORBIDDEN)


def assert_keeps_digits(submission, reference, problems, weak):
    probes.assert_stable(submission.tsvd_solve, following(submission.tsvd_solve, problems, first=8))
    assert_solves(submission, reference, (weak[0][:2], []))


def test_rank_examples(submission):
    """numerical_rank handles a diagonal matrix and the zero matrix"""
    probes.assert_returns(submission.numerical_rank, {"A": np.diag([100.0, 20, 1]), "rtol": 0.1}, 2)
    probes.assert_returns(submission.numerical_rank, {"A": np.zeros((2, 2)), "rtol": 0.1}, 0)


def test_solve_example(submission):
    """tsvd_solve handles a small example that can be checked by hand"""
    case = {"A": np.diag([100.0, 20, 1]), "b": np.array([200.0, 60, 7]), "rtol": 0.1}
    probes.assert_returns(submission.tsvd_solve, case, [2, 3, 0])


@strategies.drawn(shapes=shaped, edges=on_the_edge, weak=faint)
def test_ranks(submission, reference, shapes, edges, weak):
    """numerical_rank is right for every shape, scale and threshold"""
    for pool in (shapes, edges, weak):
        assert_ranks(submission, reference, pool)


@strategies.drawn(shapes=shaped, edges=on_the_edge)
def test_solutions(submission, reference, shapes, edges):
    """tsvd_solve is right for every shape, scale and threshold"""
    for pool in (shapes, edges):
        assert_solves(submission, reference, pool)


@strategies.drawn(cases=method_cases)
def test_method(submission, cases):
    """Uses neither the normal equations nor a ready-made routine"""
    assert_own_count(submission.numerical_rank, cases)
    assert_own_solver(submission.tsvd_solve, cases)


@strategies.drawn(problems=truncated_sweeps, weak=faint)
def test_stable(submission, reference, problems, weak):
    """tsvd_solve loses no more digits than the condition number demands"""
    assert_keeps_digits(submission, reference, problems, weak)


@strategies.drawn(system=strategies.systems())
def test_inputs(submission, system):
    """Leaves its arguments unchanged"""
    probes.assert_inputs_unchanged(submission.numerical_rank, {"A": system["A"], "rtol": 0.01})
    probes.assert_inputs_unchanged(submission.tsvd_solve, {**system, "rtol": 0.01})
