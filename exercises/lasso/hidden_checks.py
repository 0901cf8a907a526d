import numpy as np
from public_checks import (
    assert_minimises,
    assert_own_solver,
    assert_thresholds,
    correlated,
    degenerate,
    orthogonal,
    threshold_arrays,
    threshold_numbers,
)

from numgrade import probes, strategies
from numgrade.checks import points


def one_column(rng):
    """With no penalty, and a column of length 1, most slips do no harm."""
    column = rng.uniform(1, 2, (4, 1))
    return {"X": column / np.linalg.norm(column), "y": rng.uniform(1, 4, 4).round(2), "lam": 0.0}


@points(0.5)
@strategies.drawn(cases=threshold_numbers)
def test_threshold_number(submission, reference, cases):
    """soft_threshold shrinks a number towards 0"""
    assert_thresholds(submission, reference, cases)


@points(1)
@strategies.drawn(cases=threshold_arrays)
def test_threshold_array(submission, reference, cases):
    """soft_threshold shrinks each entry of an array of any shape"""
    assert_thresholds(submission, reference, cases)


@points(1)
@strategies.drawn(case=one_column)
def test_no_penalty(submission, reference, case):
    """With lam = 0, lasso finds the coefficient of a single column"""
    probes.assert_same_numbers(submission.lasso, reference.lasso, case, rtol=1e-4)


@points(2)
@strategies.drawn(pool=correlated)
def test_own_solver(submission, pool):
    """The coefficients do not come from scikit-learn"""
    assert_own_solver(submission.lasso, pool)


@points(1, needs=[test_own_solver])
@strategies.drawn(pool=orthogonal)
def test_sparsity(submission, reference, pool):
    """For orthogonal columns, each coefficient is right, and exactly 0 where it belongs at zero"""
    assert_minimises(submission, reference, pool)


@points(1, needs=[test_own_solver])
@strategies.drawn(pool=degenerate)
def test_zero_column(submission, reference, pool):
    """Handles columns of zeros and of ones, a single column, and similar calls in a row"""
    assert_minimises(submission, reference, pool)


@points(3, needs=[test_own_solver])
@strategies.drawn(pool=correlated)
def test_minimiser(submission, reference, pool):
    """For correlated columns, each coefficient comes within 10⁻⁴ of the minimiser"""
    assert_minimises(submission, reference, pool)


@points(0.5)
@strategies.drawn(pool=orthogonal)
def test_inputs_unchanged(submission, pool):
    """Leaves z, X and y unchanged"""
    probes.assert_inputs_unchanged(submission.lasso, pool[0][0])
    probes.assert_inputs_unchanged(submission.soft_threshold, {"z": np.array([-2.0, 0.3, 1]), "t": 0.5})
