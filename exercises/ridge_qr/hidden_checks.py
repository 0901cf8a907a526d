import numpy as np
from public_checks import (
    RTOL,
    assert_by_qr,
    assert_keeps_digits,
    assert_keeps_tiny_solution,
    assert_rejects_negative_lam,
    assert_solves,
    method_cases,
    penalised,
    scaled,
    unpenalised,
)

from numgrade import probes, strategies
from numgrade.checks import points


def one_column(rng):
    """With lam = 1, and a triangular factor that is its own transpose, most slips do no harm."""
    return {**strategies.easy_system(rng, 4, 1), "lam": 1.0}


@points(1)
@strategies.drawn(case=one_column)
def test_one_column(submission, reference, case):
    """Finds the coefficient of a single column"""
    probes.assert_same_numbers(submission.ridge_qr, reference.ridge_qr, case, RTOL)


@points(1)
@strategies.drawn(pool=unpenalised)
def test_least_squares(submission, reference, pool):
    """With lam = 0, returns the least-squares solution"""
    assert_solves(submission, reference, pool)


@points(1)
@strategies.drawn(pool=penalised)
def test_any_shape(submission, reference, pool):
    """Returns the ridge solution for matrices of every shape and rank"""
    assert_solves(submission, reference, pool)


@points(1)
@strategies.drawn(pool=scaled, case=one_column)
def test_any_scale(submission, reference, pool, case):
    """Is right for tiny and huge data, and for similar calls in a row"""
    assert_solves(submission, reference, pool)
    assert_keeps_tiny_solution(submission, reference, case)


@points(0.5)
def test_rejects_negative_lam(submission):
    """A negative lam raises ValueError"""
    assert_rejects_negative_lam(submission.ridge_qr)
    probes.assert_rejects(submission.ridge_qr, {"A": np.eye(2), "b": np.ones(2), "lam": -1e-9})


@points(2.5)
@strategies.drawn(cases=method_cases())
def test_no_normal_equations(submission, cases):
    """Solves by QR: no normal equations, ready-made solver or SVD"""
    assert_by_qr(submission.ridge_qr, cases)


@points(2.5, needs=[test_no_normal_equations])
@strategies.drawn(problems=strategies.ridge_sweeps())
def test_stability(submission, problems):
    """Is stable on ill-conditioned problems of every shape"""
    assert_keeps_digits(submission.ridge_qr, problems)


@points(0.5)
@strategies.drawn(case=one_column)
def test_inputs_unchanged(submission, case):
    """Leaves A and b unchanged"""
    probes.assert_inputs_unchanged(submission.ridge_qr, case)
