"""The self-check of truncated_svd."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from numgrade import probes, strategies

FORBIDDEN = ["sklearn.*", "*.matrix_rank", "*.lstsq", "*.pinv", "*.pinvh", "*.?gels*"]


@st.composite
def method_cases(draw):
    """Each shape, with full rank and with directions to drop."""
    rng = draw(strategies.generators())
    cases = []
    for m, n in [(8, 6), (6, 6), (6, 8), (64, 6)]:
        for tail, rtol in [([0.3, 0.2], 1e-3), ([1e-5, 0], 1e-3), ([1e-6, 0], 1e-9)]:
            A = strategies.with_singular_values(rng, m, n, np.array([1, 0.8, 0.55, 0.4, *tail]))[0]
            cases.append({"A": A, "b": A @ rng.standard_normal(n), "rtol": rtol})
    return cases


@st.composite
def truncated_sweeps(draw):
    """Four directions are kept, down to 1/κ; the others lie a hundred times lower."""
    rng = draw(strategies.generators())
    problems = []
    for kappa in (3e2, 1e4, 1e6, 1e8, 1e10):
        for m, n in [(12, 6), (6, 6), (6, 9)]:
            values = np.r_[np.geomspace(1, 1 / kappa, 4), 0.01 / kappa, 0]
            A, _, V = strategies.with_singular_values(rng, m, n, values)
            x = V[:, :4] @ rng.uniform(0.5, 1.5, 4)
            problems.append(probes.Problem({"A": A, "b": A @ x, "rtol": 0.1 / kappa}, x, kappa))
    return problems


def both_calls(submission, cases):
    for case in cases:
        yield submission.numerical_rank, {"A": case["A"], "rtol": case["rtol"]}
        yield submission.tsvd_solve, case


def test_rank_examples(submission):
    """numerical_rank handles a diagonal matrix and the zero matrix"""
    probes.assert_returns(submission.numerical_rank, {"A": np.diag([100.0, 20, 1]), "rtol": 0.1}, 2)
    probes.assert_returns(submission.numerical_rank, {"A": np.zeros((2, 2)), "rtol": 0.1}, 0)


def test_solve_example(submission):
    """tsvd_solve handles a small example that can be checked by hand"""
    case = {"A": np.diag([100.0, 20, 1]), "b": np.array([200.0, 60, 7]), "rtol": 0.1}
    probes.assert_returns(submission.tsvd_solve, case, [2, 3, 0])


@settings(max_examples=1)
@given(cases=method_cases())
def test_method(submission, cases):
    """Uses neither the normal equations nor a ready-made routine"""
    for function, case in both_calls(submission, cases):
        probes.assert_no_gram(function, case)
        probes.assert_avoids(function, case, FORBIDDEN)


@settings(max_examples=1)
@given(problems=truncated_sweeps())
def test_stable(submission, problems):
    """tsvd_solve loses no more digits than the condition number demands"""
    probes.assert_stable(submission.tsvd_solve, problems)


@settings(max_examples=1)
@given(system=strategies.systems())
def test_inputs(submission, system):
    """Leaves its arguments unchanged"""
    for function, case in both_calls(submission, [{**system, "rtol": 0.01}]):
        probes.assert_inputs_unchanged(function, case)
