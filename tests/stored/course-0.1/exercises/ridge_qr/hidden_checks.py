import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from public_checks import FORBIDDEN

from numgrade import probes, strategies
from numgrade.checks import points

penalties = st.sampled_from([0.01, 0.3, 2.5, 40.0])


@points(1)
@settings(max_examples=5)
@given(system=strategies.systems(["tall", "square"]))
@example(system={"A": np.array([[-4.0]]), "b": np.array([6.0])})
@example(system={"A": np.array([[0.0, 2], [3, 1], [0, 1]]), "b": np.array([1.0, 2, 4])})
def test_least_squares(submission, reference, system):
    """With lam = 0, returns the least-squares solution"""
    probes.assert_matches(submission.ridge_qr, reference.ridge_qr, {**system, "lam": 0.0})


@points(1)
@settings(max_examples=5)
@given(system=strategies.systems(["tall"]), lam=penalties)
@example(system={"A": np.array([[1.0], [2]]), "b": np.array([3.0, 1])}, lam=4.0)
def test_tall(submission, reference, system, lam):
    """Returns the ridge solution for tall matrices"""
    probes.assert_matches(submission.ridge_qr, reference.ridge_qr, {**system, "lam": lam})


@points(1)
@settings(max_examples=5)
@given(system=strategies.systems(["square", "wide"]), lam=penalties)
@example(system={"A": np.array([[2.0]]), "b": np.array([3.0])}, lam=0.25)
@example(system={"A": np.array([[1.0, -2, 3]]), "b": np.array([4.0])}, lam=2.0)
@example(system={"A": np.array([[1.0, 0, 1], [2, 0, 2], [-1, 0, -1]]), "b": np.array([1.0, 3, 2])}, lam=0.5)
def test_any_shape(submission, reference, system, lam):
    """Returns the ridge solution for square, wide and rank-deficient matrices"""
    probes.assert_matches(submission.ridge_qr, reference.ridge_qr, {**system, "lam": lam})


@points(0.5)
@pytest.mark.parametrize("lam", [-1.0, -1e-9])
def test_rejects_negative_lam(submission, lam):
    """A negative lam raises ValueError"""
    probes.assert_rejects(submission.ridge_qr, {"A": np.array([[3.0], [4]]), "b": np.ones(2), "lam": lam})


@points(2)
@settings(max_examples=1)
@given(cases=strategies.method_systems())
def test_no_normal_equations(submission, cases):
    """Avoids the normal equations"""
    for case in cases:
        probes.assert_no_gram(submission.ridge_qr, case)


@points(2, needs=[test_no_normal_equations])
@settings(max_examples=1)
@given(cases=strategies.method_systems())
def test_own_solver(submission, cases):
    """Solves by QR, not by a ready-made solver or the SVD"""
    for case in cases:
        probes.assert_avoids(submission.ridge_qr, case, FORBIDDEN)


@points(2, needs=[test_own_solver])
@settings(max_examples=1)
@given(problems=strategies.ridge_sweeps())
def test_stability(submission, problems):
    """Is stable on ill-conditioned problems of every shape"""
    probes.assert_stable(submission.ridge_qr, problems)


@points(0.5)
@settings(max_examples=1)
@given(system=strategies.systems())
def test_inputs_unchanged(submission, system):
    """Leaves A and b unchanged"""
    probes.assert_inputs_unchanged(submission.ridge_qr, {**system, "lam": 1.0})
