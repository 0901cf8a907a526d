import numpy as np
from public_checks import (
    RTOL,
    assert_keeps_digits,
    assert_own_count,
    assert_own_solver,
    assert_ranks,
    assert_solves,
    case_of,
    faint,
    method_cases,
    on_the_edge,
    shaped,
    truncated_sweeps,
    without_b,
)

from numgrade import probes, strategies
from numgrade.checks import points


def clear_gaps(rng):
    """The largest singular value is 1 and none is near the threshold, so most slips do no harm."""
    ranks = rng.permutation([2, 3, 5])
    return [case_of(rng, 6, 5, np.linspace(1, 0.5, 5) * (np.arange(5) < rank), 0.01) for rank in ranks], []


def one_column(rng):
    """Nothing is dropped, and V is its own transpose."""
    return {**strategies.easy_system(rng, 4, 1), "rtol": 0.01}


@points(0.5)
@strategies.drawn(pool=clear_gaps)
def test_clear_rank(submission, reference, pool):
    """numerical_rank finds a rank that is not in doubt"""
    assert_ranks(submission, reference, pool)


@points(1)
@strategies.drawn(shapes=shaped, edges=on_the_edge)
def test_rank(submission, reference, shapes, edges):
    """numerical_rank counts the singular values strictly above rtol times the largest, at any scale"""
    assert_ranks(submission, reference, shapes)
    assert_ranks(submission, reference, edges)


@points(1.5)
@strategies.drawn(cases=method_cases)
def test_own_count(submission, cases):
    """numerical_rank uses neither a Gram matrix nor a ready-made routine"""
    assert_own_count(submission.numerical_rank, cases)


@points(1.5, needs=[test_own_count])
@strategies.drawn(weak=faint)
def test_faint_directions(submission, reference, weak):
    """numerical_rank counts a singular value above the threshold, however tiny"""
    assert_ranks(submission, reference, weak)


@points(0.5)
@strategies.drawn(case=one_column)
def test_one_column(submission, reference, case):
    """tsvd_solve finds the coefficient of a single column"""
    probes.assert_same_numbers(submission.tsvd_solve, reference.tsvd_solve, case, RTOL)


@points(0.5)
@strategies.drawn(pool=shaped)
def test_solve(submission, reference, pool):
    """tsvd_solve uses just those directions, for any shape and rank"""
    assert_solves(submission, reference, pool)


@points(1)
@strategies.drawn(pool=on_the_edge, case=one_column)
def test_edges(submission, reference, pool, case):
    """tsvd_solve is right on the threshold, at any scale, and for similar calls in a row"""
    assert_solves(submission, reference, pool)
    tiny = strategies.rescaled(case, b=1)[0]
    probes.assert_matches(submission.tsvd_solve, reference.tsvd_solve, tiny, rtol=RTOL, atol=RTOL * 1e-15)


@points(1.5)
@strategies.drawn(cases=method_cases)
def test_no_normal_equations(submission, cases):
    """tsvd_solve uses neither the normal equations nor a ready-made routine"""
    assert_own_solver(submission.tsvd_solve, cases)


@points(1.5, needs=[test_no_normal_equations])
@strategies.drawn(problems=truncated_sweeps, weak=faint)
def test_stability(submission, reference, problems, weak):
    """tsvd_solve is stable on ill-conditioned problems of every shape"""
    assert_keeps_digits(submission, reference, problems, weak)


@points(0.5)
@strategies.drawn(case=one_column)
def test_inputs_unchanged(submission, case):
    """Leaves A and b unchanged"""
    probes.assert_inputs_unchanged(submission.numerical_rank, without_b(case))
    probes.assert_inputs_unchanged(submission.tsvd_solve, case)
