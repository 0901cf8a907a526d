import numpy as np
from public_checks import (
    assert_digits,
    assert_own_ratio,
    assert_values,
    extreme,
    extreme_ridge,
    kappas,
    method_cases,
    shaped,
    singular_ridge,
    tall_ridge,
)

from numgrade import probes, strategies
from numgrade.checks import points


def falling_diagonal(rng):
    """Its entries are its singular values and its eigenvalues, so most slips do no harm."""
    return {"A": np.diag(np.array([8, 3, 0.7]) * rng.uniform(0.7, 1.4, 3).round(2))}


@points(0.5)
@strategies.drawn(case=falling_diagonal)
def test_diagonal(submission, reference, case):
    """condition_number is right for a diagonal matrix"""
    probes.assert_same_numbers(submission.condition_number, reference.condition_number, case)


@points(0.5)
@strategies.drawn(pool=shaped)
def test_condition_number(submission, reference, pool):
    """condition_number is the largest singular value over the smallest"""
    assert_values(submission.condition_number, reference.condition_number, pool)


@points(1.5)
@strategies.drawn(cases=strategies.method_systems().map(method_cases))
def test_own_ratio(submission, cases):
    """condition_number uses neither a Gram matrix nor numpy.linalg.cond"""
    assert_own_ratio(submission.condition_number, cases)


@points(1.5, needs=[test_own_ratio])
@strategies.drawn(pool=extreme)
def test_singular(submission, reference, pool):
    """condition_number is inf only where a singular value is exactly 0, and right at any scale"""
    assert_values(submission.condition_number, reference.condition_number, pool)


@points(1)
@strategies.drawn(values=kappas)
def test_digits_left(submission, reference, values):
    """digits_left is 16 − log10(kappa), and never below 0"""
    assert_digits(submission, reference, values)


@points(0.5)
@strategies.drawn(pool=tall_ridge)
def test_ridge_condition(submission, reference, pool):
    """ridge_condition is right for tall and square matrices"""
    assert_values(submission.ridge_condition, reference.ridge_condition, pool)


@points(1)
@strategies.drawn(pool=singular_ridge)
def test_ridge_condition_wide(submission, reference, pool):
    """ridge_condition is right for wide and singular matrices"""
    assert_values(submission.ridge_condition, reference.ridge_condition, pool)


@points(1.5)
@strategies.drawn(cases=strategies.method_systems().map(method_cases))
def test_no_gram_matrix(submission, cases):
    """ridge_condition uses neither a Gram matrix nor numpy.linalg.cond"""
    assert_own_ratio(submission.ridge_condition, cases)


@points(1.5, needs=[test_no_gram_matrix])
@strategies.drawn(pool=extreme_ridge)
def test_tiny_penalty(submission, reference, pool):
    """ridge_condition is right for a tiny lam, and at any scale"""
    assert_values(submission.ridge_condition, reference.ridge_condition, pool)


@points(0.5)
@strategies.drawn(system=strategies.systems())
def test_inputs_unchanged(submission, system):
    """Leaves A unchanged"""
    probes.assert_inputs_unchanged(submission.condition_number, {"A": system["A"]})
    probes.assert_inputs_unchanged(submission.ridge_condition, {"A": system["A"], "lam": 0.5})
