from public_checks import (
    LISTS,
    PARTS,
    RTOL,
    assert_curves,
    assert_curves_without_gram,
    assert_designs,
    assert_fits,
    assert_fits_without_gram,
    assert_keeps_digits,
    assert_only_scores_test_points,
    curve_case,
    curves,
    designs,
    fit_case,
    fits,
    high_degrees,
    leak_cases,
    method_cases,
    polynomial_sweeps,
    spread_points,
)

from numgrade import probes, strategies
from numgrade.checks import points


def parabola(rng):
    """Its points span [-1, 1], where forgetting to undo a change of variable does no harm."""
    t = spread_points(rng, 7, -1, 1)
    t[t.argmin()], t[t.argmax()] = -1, 1
    return fit_case(rng, t, 2)


def scored_on_training_points(rng):
    """Here a leak does no harm."""
    case = curve_case(rng, [2])
    return {**case, "t_test": case["t_train"].copy(), "y_test": case["y_train"].copy()}


@points(1)
@strategies.drawn(pool=designs)
def test_design(submission, reference, pool):
    """poly_design has the columns 1, t, t², …"""
    assert_designs(submission, reference, pool)


@points(0.5)
@strategies.drawn(case=parabola)
def test_parabola(submission, reference, case):
    """poly_fit finds the coefficients of a parabola"""
    probes.assert_same_numbers(submission.poly_fit, reference.poly_fit, case, RTOL)


@points(0.5)
@strategies.drawn(pool=fits)
def test_fit(submission, reference, pool):
    """poly_fit gives the least-squares coefficients, lowest power first"""
    assert_fits(submission, reference, pool)


@points(1.5)
@strategies.drawn(cases=method_cases)
def test_no_normal_equations(submission, cases):
    """poly_fit avoids the normal equations"""
    assert_fits_without_gram(submission.poly_fit, cases)


@points(1.5, needs=[test_no_normal_equations])
@strategies.drawn(problems=polynomial_sweeps)
def test_stability(submission, problems):
    """poly_fit is stable at high degrees"""
    assert_keeps_digits(submission.poly_fit, problems)


@points(0.5)
@strategies.drawn(case=scored_on_training_points)
def test_mse(submission, reference, case):
    """error_curves finds the MSE of one fit"""
    probes.assert_same_numbers(submission.error_curves, reference.error_curves, case, RTOL, PARTS)


@points(1)
@strategies.drawn(cases=leak_cases)
def test_no_leak(submission, reference, cases):
    """The test points are only scored, never fitted"""
    assert_only_scores_test_points(submission, reference, cases)


@points(1)
@strategies.drawn(cases=method_cases)
def test_curves_without_gram(submission, cases):
    """error_curves avoids the normal equations"""
    assert_curves_without_gram(submission.error_curves, cases)


@points(1, needs=[test_no_leak, test_curves_without_gram])
@strategies.drawn(pool=curves)
def test_curves(submission, reference, pool):
    """error_curves gives the training and test MSE of each degree, in the order given"""
    assert_curves(submission, reference, pool)


@points(1, needs=[test_no_leak, test_curves_without_gram])
@strategies.drawn(pool=high_degrees)
def test_high_degrees(submission, reference, pool):
    """error_curves is right at high degrees"""
    assert_curves(submission, reference, pool)


@points(0.5)
@strategies.drawn(fit=parabola, case=lambda rng: curve_case(rng, LISTS[0]))
def test_inputs_unchanged(submission, fit, case):
    """Leaves the points and the degrees unchanged"""
    probes.assert_inputs_unchanged(submission.poly_fit, fit)
    probes.assert_inputs_unchanged(submission.poly_design, {"t": fit["t"], "degree": 3})
    probes.assert_inputs_unchanged(submission.error_curves, case)
