import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from public_checks import FORBIDDEN, both_calls, method_cases, truncated_sweeps

from numgrade import probes, strategies
from numgrade.checks import points

# Powers of two on a diagonal, so that a singular value can equal the threshold exactly.
EDGES = [
    {"A": np.diag([8.0, 4, 2]), "b": np.array([4.0, 6, 1]), "rtol": 0.25},
    {"A": np.diag([8.0, 4, 0]), "b": np.array([4.0, 6, 1]), "rtol": 0.0},
    {"A": np.zeros((3, 2)), "b": np.array([4.0, 6, 1]), "rtol": 0.1},
    {"A": np.array([[-2.0]]), "b": np.array([3.0]), "rtol": 0.5},
]


@st.composite
def cases(draw):
    """Singular values a decade apart, at a scale far from 1, with the threshold between two of them."""
    rng, (m, n) = draw(strategies.generators()), draw(st.sampled_from([(5, 3), (3, 3), (3, 4)]))
    scale, rtol = draw(st.sampled_from([1e-3, 500])), draw(st.sampled_from([0.3, 0.03, 0.003]))
    A = strategies.with_singular_values(rng, m, n, np.array([1, 0.1, 0.01]))[0].round(4)
    return {"A": (A * scale).round(7), "b": rng.uniform(0.5, 3, m).round(1), "rtol": rtol}


@points(1.5)
@given(case=cases())
@example(case={"A": np.diag([300.0, 20]), "rtol": 0.1})
@example(case={"A": np.array([[0.02, 0, 0], [0, 0, -0.001]]), "rtol": 0.01})
@example(case={"A": np.diag([1.0, 1e-10, 1e-14]), "rtol": 1e-12})
def test_rank(submission, reference, case):
    """numerical_rank counts the singular values above rtol times the largest"""
    rank_case = {"A": case["A"], "rtol": case["rtol"]}
    probes.assert_matches(submission.numerical_rank, reference.numerical_rank, rank_case)


@points(2)
@settings(max_examples=6)
@given(case=cases(), system=strategies.any_rank_systems())
@example(
    case={"A": np.array([[300.0, 0, 0], [0, 20, 0]]), "b": np.array([6.0, 4]), "rtol": 0.1},
    system={"A": np.ones((3, 2)), "b": np.array([1.0, 2, 6])},
)
def test_solve(submission, reference, case, system):
    """tsvd_solve uses just those directions, for any shape and rank"""
    probes.assert_matches(submission.tsvd_solve, reference.tsvd_solve, case)
    probes.assert_matches(submission.tsvd_solve, reference.tsvd_solve, {**system, "rtol": 1e-6})


@points(1)
@pytest.mark.parametrize("case", EDGES)
def test_edges(submission, reference, case):
    """A singular value on the threshold is dropped, and the zero matrix has rank 0"""
    for function, call in both_calls(submission, [case]):
        probes.assert_matches(function, getattr(reference, function.name), call)


@points(2)
@settings(max_examples=1)
@given(cases=method_cases())
def test_no_normal_equations(submission, cases):
    """Both functions avoid the normal equations"""
    for function, case in both_calls(submission, cases):
        probes.assert_no_gram(function, case)


@points(1.5, needs=[test_no_normal_equations])
@settings(max_examples=1)
@given(cases=method_cases())
def test_own_truncation(submission, cases):
    """Neither function takes its result from matrix_rank, lstsq, pinv or scikit-learn"""
    for function, case in both_calls(submission, cases):
        probes.assert_avoids(function, case, FORBIDDEN)


@points(1.5, needs=[test_own_truncation])
@settings(max_examples=1)
@given(problems=truncated_sweeps())
def test_stability(submission, problems):
    """tsvd_solve is stable on ill-conditioned problems of every shape"""
    probes.assert_stable(submission.tsvd_solve, problems)


@points(0.5)
@settings(max_examples=1)
@given(case=cases())
def test_inputs_unchanged(submission, case):
    """Leaves A and b unchanged"""
    for function, call in both_calls(submission, [case]):
        probes.assert_inputs_unchanged(function, call)
