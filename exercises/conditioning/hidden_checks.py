import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from public_checks import FORBIDDEN, matrix_calls

from numgrade import probes, strategies
from numgrade.checks import points


@points(1)
@given(system=strategies.systems())
@example(system={"A": np.array([[-3.0]])})
@example(system={"A": np.array([[1.0, 4], [4, -5]])})
@example(system={"A": np.array([[1.0, 5], [0, 2]])})
def test_condition_number(submission, reference, system):
    """condition_number is the largest singular value over the smallest"""
    probes.assert_matches(submission.condition_number, reference.condition_number, {"A": system["A"]})


@points(0.5, needs=[test_condition_number])
@pytest.mark.parametrize(
    "A", [np.zeros((2, 3)), np.diag([2.0, 0]), np.diag([1.0, 1e-18]), np.diag([4e-20, 1e-20])]
)
def test_singular(submission, reference, A):
    """condition_number is inf when, and only when, the smallest singular value is exactly 0"""
    probes.assert_matches(submission.condition_number, reference.condition_number, {"A": A})


@points(1)
@pytest.mark.parametrize("kappa", [1.0, 250.0, 3e9, 1e16, 4e21, np.inf])
def test_digits_left(submission, reference, kappa):
    """digits_left is 16 − log10(kappa), and never below 0"""
    probes.assert_matches(submission.digits_left, reference.digits_left, {"kappa": kappa}, atol=1e-9)


@points(1)
@given(system=strategies.systems(["tall", "square"]), lam=st.sampled_from([1e-4, 0.3, 7.0]))
@example(system={"A": np.array([[3.0, 1], [1, 2]])}, lam=0.5)
def test_ridge_condition(submission, reference, system, lam):
    """ridge_condition is right for tall and square matrices"""
    probes.assert_matches(
        submission.ridge_condition, reference.ridge_condition, {"A": system["A"], "lam": lam}
    )


@points(1)
@settings(max_examples=4)
@given(system=strategies.systems(["wide"]), lam=st.sampled_from([0.3, 7.0]))
@example(system={"A": np.array([[1.0, 2]])}, lam=0.5)
@example(system={"A": np.zeros((2, 2))}, lam=0.5)
def test_ridge_condition_wide(submission, reference, system, lam):
    """ridge_condition is right for wide and singular matrices"""
    probes.assert_matches(
        submission.ridge_condition, reference.ridge_condition, {"A": system["A"], "lam": lam}
    )


@points(2.5)
@settings(max_examples=1)
@given(systems=strategies.method_systems())
def test_no_gram_matrix(submission, systems):
    """Neither matrix function goes through AᵀA or AAᵀ"""
    for function, case in matrix_calls(submission, systems):
        probes.assert_no_gram(function, case)


@points(2.5)
@settings(max_examples=1)
@given(systems=strategies.method_systems())
def test_own_ratio(submission, systems):
    """Neither matrix function takes its result from numpy.linalg.cond"""
    for function, case in matrix_calls(submission, systems):
        probes.assert_avoids(function, case, FORBIDDEN)


@points(0.5)
@settings(max_examples=1)
@given(system=strategies.systems())
def test_inputs_unchanged(submission, system):
    """Leaves A unchanged"""
    for function, case in matrix_calls(submission, [{**system, "lam": 0.5}]):
        probes.assert_inputs_unchanged(function, case)
