import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from public_checks import ACCURACY, assert_exact_zeros, solved

from numgrade import probes
from numgrade.checks import points

problems = st.sampled_from([1.5, 5.0, 12.0]).flatmap(solved)


@points(1.5)
@pytest.mark.parametrize(
    "z", [2.5, -2.5, 0.25, np.array([-3.0, -0.75, 0, 0.5, 0.75, 4]), np.array([0.5, 1.25])]
)
def test_soft_threshold(submission, reference, z):
    """soft_threshold shrinks a number or an array towards 0"""
    for t in (0.75, 0.0):
        probes.assert_matches(submission.soft_threshold, reference.soft_threshold, {"z": z, "t": t})


@points(1)
@settings(max_examples=2)
@given(problem=solved(lam=0.0))
def test_no_penalty(submission, reference, problem):
    """With lam = 0, lasso converges to the least-squares solution"""
    probes.assert_matches(submission.lasso, reference.lasso, problem[0], **ACCURACY)


@points(2)
@settings(max_examples=1)
@given(problem=problems)
def test_own_solver(submission, problem):
    """The coefficients do not come from scikit-learn"""
    probes.assert_avoids(submission.lasso, problem[0], ["sklearn.*"])


@points(3, needs=[test_own_solver])
@settings(max_examples=2)
@given(mild=solved(lam=0.5), problem=problems)
def test_minimiser(submission, reference, mild, problem):
    """Each coefficient is within 10⁻⁴ of the minimiser"""
    case, beta = mild
    faint = {**case, "y": case["y"] - case["X"] @ (beta - 0.003 * np.sign(beta))}  # Small, but not 0.
    paired = {
        **case,
        "X": np.r_[case["X"], -case["X"]],
        "y": np.r_[case["y"], -case["y"]],
    }  # Columns sum to 0.
    for case in (mild[0], problem[0], faint, paired):
        probes.assert_matches(submission.lasso, reference.lasso, case, **ACCURACY)


@points(1, needs=[test_own_solver])
@settings(max_examples=2)
@given(problem=problems)
def test_sparsity(submission, problem):
    """Coefficients that belong at zero are exactly 0, and all of them under a huge penalty"""
    case, beta = problem
    assert_exact_zeros(submission.lasso, case, beta)
    assert_exact_zeros(submission.lasso, {**case, "lam": 1e4}, np.zeros_like(beta))


@points(1, needs=[test_own_solver])
@settings(max_examples=1)
@given(problem=problems, unpenalised=solved(lam=0.0))
def test_zero_column(submission, reference, problem, unpenalised):
    """An all-zero column gets the coefficient 0"""
    case, beta = problem
    assert_exact_zeros(
        submission.lasso, {**case, "X": np.insert(case["X"], 1, 0, axis=1)}, np.insert(beta, 1, 0)
    )
    case = {**unpenalised[0], "X": np.insert(unpenalised[0]["X"], 0, 0, axis=1)}
    probes.assert_matches(submission.lasso, reference.lasso, case, **ACCURACY)


@points(0.5)
@settings(max_examples=1)
@given(problem=problems)
def test_inputs_unchanged(submission, problem):
    """Leaves z, X and y unchanged"""
    probes.assert_inputs_unchanged(submission.lasso, problem[0])
    probes.assert_inputs_unchanged(submission.soft_threshold, {"z": np.array([-2.0, 0.3, 1]), "t": 0.5})
