import numpy as np
from hypothesis import example, given, settings
from hypothesis import strategies as st
from public_checks import (
    PARTS,
    assert_fits_without_gram,
    assert_only_scores_test_points,
    curve_cases,
    polynomial_sweeps,
    spread_points,
)

from numgrade import probes, strategies
from numgrade.checks import points


@st.composite
def fits(draw):
    rng, degree = draw(strategies.generators()), draw(st.integers(1, 4))
    t = spread_points(rng, degree + draw(st.integers(1, 5)), -1, 2.5)
    return {"t": t, "y": rng.normal(1, 2, len(t)).round(2), "degree": degree}


@points(1)
@settings(max_examples=4)
@given(case=fits())
@example(case={"t": np.array([0.0, -2.5]), "degree": 0})
@example(case={"t": np.array([1.5]), "degree": 3})
def test_design(submission, reference, case):
    """poly_design has the columns 1, t, t², …"""
    probes.assert_matches(
        submission.poly_design, reference.poly_design, {"t": case["t"], "degree": case["degree"]}
    )


@points(1.5)
@given(case=fits())
@example(case={"t": np.array([1.0, 2, 4]), "y": np.array([1.0, 5, 6]), "degree": 0})
@example(case={"t": np.array([3.0, 1, 3, 0]), "y": np.array([2.0, 5, 4, 1]), "degree": 2})
def test_fit(submission, reference, case):
    """poly_fit gives the least-squares coefficients, lowest power first"""
    probes.assert_matches(submission.poly_fit, reference.poly_fit, case)


@points(2)
@settings(max_examples=1)
@given(rng=strategies.generators())
def test_no_normal_equations(submission, rng):
    """poly_fit avoids the normal equations"""
    assert_fits_without_gram(submission.poly_fit, rng)


@points(2, needs=[test_no_normal_equations])
@settings(max_examples=1)
@given(problems=polynomial_sweeps())
def test_stability(submission, problems):
    """poly_fit is stable at high degrees"""
    probes.assert_stable(submission.poly_fit, problems)


@points(1.5)
@settings(max_examples=2)
@given(rising=curve_cases([0, 1, 2]), mixed=curve_cases([4, 0, 2, 5]))
def test_curves(submission, reference, rising, mixed):
    """error_curves gives the training and test MSE of each degree, in the order given"""
    for case in (rising, mixed):
        probes.assert_matches(submission.error_curves, reference.error_curves, case, parts=PARTS)


@points(1.5)
@settings(max_examples=1)
@given(case=curve_cases([2]))
def test_no_leak(submission, case):
    """The test points are only scored, never fitted"""
    assert_only_scores_test_points(submission.error_curves, case)


@points(0.5)
@settings(max_examples=1)
@given(fit=fits(), curves=curve_cases([2, 1]))
def test_inputs_unchanged(submission, fit, curves):
    """Leaves the points and the degrees unchanged"""
    probes.assert_inputs_unchanged(submission.poly_fit, fit)
    probes.assert_inputs_unchanged(submission.poly_design, {"t": fit["t"], "degree": 3})
    probes.assert_inputs_unchanged(submission.error_curves, curves)
