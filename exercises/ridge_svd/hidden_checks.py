import numpy as np
from public_checks import (
    LISTS,
    RTOL,
    assert_factors,
    assert_keeps_digits,
    assert_one_svd,
    assert_own_solver,
    assert_paths,
    extreme_factors,
    listed,
    method_cases,
    path_problems,
    shaped,
    usual_factors,
)

from numgrade import probes, strategies
from numgrade.checks import points


def one_column(rng):
    """With lam = 1, and a V that is its own transpose, most slips do no harm."""
    return {**strategies.easy_system(rng, 4, 1), "lams": np.ones(1)}


@points(1)
@strategies.drawn(cases=usual_factors)
def test_factors(submission, reference, cases):
    """filter_factors is s / (s² + lam)"""
    assert_factors(submission, reference, cases)


@points(0.5)
@strategies.drawn(cases=extreme_factors)
def test_zero_singular_value(submission, reference, cases):
    """filter_factors is 0 where s is 0, and only there, also when lam is 0"""
    assert_factors(submission, reference, cases)


@points(0.5)
@strategies.drawn(case=one_column)
def test_one_column(submission, reference, case):
    """ridge_path finds the coefficient of a single column"""
    probes.assert_same_numbers(submission.ridge_path, reference.ridge_path, case, RTOL)


@points(1)
@strategies.drawn(pool=shaped)
def test_any_shape_and_rank(submission, reference, pool):
    """Row i of ridge_path is the ridge solution for lams[i], for any shape and rank"""
    assert_paths(submission, reference, pool)


@points(1)
@strategies.drawn(pool=listed, case=one_column)
def test_any_list_and_scale(submission, reference, pool, case):
    """ridge_path handles one or repeated lambdas, any scale, and similar calls in a row"""
    assert_paths(submission, reference, pool)
    tiny = strategies.rescaled(case, b=1)[0]
    probes.assert_matches(submission.ridge_path, reference.ridge_path, tiny, rtol=RTOL, atol=RTOL * 1e-15)


@points(2)
@strategies.drawn(cases=strategies.method_systems().map(method_cases))
def test_no_normal_equations(submission, cases):
    """ridge_path uses neither the normal equations nor a ready-made solver"""
    assert_own_solver(submission.ridge_path, cases)


@points(1.5)
@strategies.drawn(cases=strategies.method_systems().map(method_cases))
def test_one_svd(submission, cases):
    """One SVD, at most, serves the whole path"""
    assert_one_svd(submission.ridge_path, cases)


@points(2, needs=[test_no_normal_equations])
@strategies.drawn(problems=strategies.ridge_sweeps().map(path_problems))
def test_stability(submission, reference, problems):
    """ridge_path is stable on ill-conditioned problems of every shape"""
    assert_keeps_digits(submission, reference, problems)


@points(0.5)
@strategies.drawn(system=strategies.systems())
def test_inputs_unchanged(submission, system):
    """Leaves s, A, b and lams unchanged"""
    probes.assert_inputs_unchanged(submission.ridge_path, {**system, "lams": LISTS[0]})
    probes.assert_inputs_unchanged(submission.filter_factors, {"s": np.array([2.0, 1, 0]), "lam": 0.5})
