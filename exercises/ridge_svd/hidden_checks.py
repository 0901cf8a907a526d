import numpy as np
import pytest
from hypothesis import example, given, settings
from public_checks import FORBIDDEN, SVD, as_path, path_problems

from numgrade import probes, strategies
from numgrade.checks import points

LAMS = np.array([2.5, 0.04, 30.0])


@points(1)
@pytest.mark.parametrize("lam", [0.3, 5.0, 0.0])
def test_factors(submission, reference, lam):
    """filter_factors is s / (s² + lam)"""
    for s in ([3.0, 0.5], [40.0, 2.0, 1e-3, 1e-13]):
        case = {"s": np.array(s), "lam": lam}
        probes.assert_matches(submission.filter_factors, reference.filter_factors, case, atol=0)


@points(0.5)
@pytest.mark.parametrize("lam", [0.7, 0.0])
def test_zero_singular_value(submission, reference, lam):
    """filter_factors is 0 where s is 0, also when lam is 0"""
    case = {"s": np.array([2.5, 0, 0]), "lam": lam}
    probes.assert_matches(submission.filter_factors, reference.filter_factors, case)


@points(1.5)
@settings(max_examples=4)
@given(system=strategies.systems(["tall"]))
def test_path(submission, reference, system):
    """Row i of ridge_path is the ridge solution for lams[i]"""
    probes.assert_matches(submission.ridge_path, reference.ridge_path, {**system, "lams": LAMS})


@points(1)
@given(system=strategies.any_rank_systems())
@example(system={"A": np.array([[2.0]]), "b": np.array([3.0])})
@example(system={"A": np.array([[1.0, -2, 3], [2, 0, 1]]), "b": np.array([4.0, 1])})
@example(system={"A": np.array([[1.0, 0], [2, 0], [2, 0]]), "b": np.array([4.0, 1, 2])})
def test_any_shape_and_rank(submission, reference, system):
    """ridge_path handles any shape and rank, and a single lambda"""
    for lams in (LAMS, LAMS[:1]):
        probes.assert_matches(submission.ridge_path, reference.ridge_path, {**system, "lams": lams})


@points(1.5)
@settings(max_examples=1)
@given(systems=strategies.method_systems())
def test_no_normal_equations(submission, systems):
    """ridge_path avoids the normal equations"""
    for case in map(as_path, systems):
        probes.assert_no_gram(submission.ridge_path, case)


@points(1, needs=[test_no_normal_equations])
@settings(max_examples=1)
@given(systems=strategies.method_systems())
def test_own_solver(submission, systems):
    """ridge_path takes its result from no ready-made solver"""
    for case in map(as_path, systems):
        probes.assert_avoids(submission.ridge_path, case, FORBIDDEN)


@points(1.5, needs=[test_own_solver])
@settings(max_examples=1)
@given(systems=strategies.method_systems())
def test_one_svd(submission, systems):
    """One SVD, at most, serves the whole path"""
    for case in map(as_path, systems):
        probes.assert_at_most(submission.ridge_path, case, SVD, calls=1)


@points(1.5, needs=[test_own_solver])
@settings(max_examples=1)
@given(problems=strategies.ridge_sweeps())
def test_stability(submission, problems):
    """ridge_path is stable on ill-conditioned problems of every shape"""
    probes.assert_stable(submission.ridge_path, path_problems(problems))


@points(0.5)
@settings(max_examples=1)
@given(system=strategies.systems())
def test_inputs_unchanged(submission, system):
    """Leaves s, A, b and lams unchanged"""
    probes.assert_inputs_unchanged(submission.ridge_path, {**system, "lams": LAMS})
    probes.assert_inputs_unchanged(submission.filter_factors, {"s": np.array([2.0, 1, 0]), "lam": 0.5})
