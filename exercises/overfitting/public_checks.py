"""The self-check of overfitting."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from numgrade import probes, strategies

PARTS = ("train_mse", "test_mse")


def spread_points(rng, n, low, high):
    """Distinct, well apart and in no order."""
    step = (high - low) / n
    return rng.permutation(low + step * (np.arange(n) + rng.uniform(0.2, 0.8, n))).round(3)


def powers(t, degree):
    return np.polynomial.polynomial.polyval(t, np.eye(degree + 1)).T


@st.composite
def curve_cases(draw, degrees):
    rng = draw(strategies.generators())
    t_train, t_test = spread_points(rng, 9, -1, 2), spread_points(rng, 6, -1, 2)
    y_train, y_test = ((np.sin(2 * t) + rng.normal(1, 0.3, len(t))).round(2) for t in (t_train, t_test))
    return {
        "t_train": t_train,
        "y_train": y_train,
        "t_test": t_test,
        "y_test": y_test,
        "degrees": np.array(degrees),
    }


@st.composite
def polynomial_sweeps(draw):
    """Points that lie exactly on a polynomial, from κ of a few hundred to below 1e10."""
    rng = draw(strategies.generators())
    problems = []
    for degree in (4, 6, 8, 10, 12):
        for n in (degree + 1, 30):
            t, coef = (
                spread_points(rng, n, 0, 1),
                rng.uniform(0.5, 1.5, degree + 1) * rng.choice([-1, 1], degree + 1),
            )
            case = {"t": t, "y": powers(t, degree) @ coef, "degree": degree}
            problems.append(probes.Problem(case, coef, np.linalg.cond(powers(t, degree))))
    return [problem for problem in problems if problem.kappa <= 1e10]


def assert_fits_without_gram(poly_fit, rng):
    for n, degree, low, high in [
        (9, 2, -1, 1.5),
        (12, 5, -1, 1.5),
        (7, 6, -1, 1.5),
        (60, 6, -1, 1.5),
        (20, 8, 0, 1),
    ]:
        t = spread_points(rng, n, low, high)
        # The normal equations of shifted or centred powers square a condition number just the same.
        designs = [powers(t - shift, degree) for shift in (0, t.mean(), (t.min() + t.max()) / 2, t.min())]
        designs.append(np.roll(designs[0] - designs[0].mean(axis=0), -1, axis=1))
        case = {"t": t, "y": np.cos(3 * t), "degree": degree}
        probes.assert_no_gram(poly_fit, case, of={"V": designs}, inside_sklearn=True)


def assert_only_scores_test_points(error_curves, case):
    rows = range(len(case["t_test"]))
    may_depend = dict.fromkeys(["t_test", "y_test"], [[False for _ in rows], [True for _ in rows]])
    probes.assert_no_leak(error_curves, case, may_depend, parts=PARTS)
    held_out = dict.fromkeys(may_depend, rows)
    probes.assert_only_scored(
        error_curves, case, target="y_test", scored=rows, held_out=held_out, part=(1, 0)
    )


def test_examples(submission):
    """poly_design and poly_fit handle small examples that can be checked by hand"""
    t = np.array([2.0, 0, 3, 1])
    probes.assert_returns(
        submission.poly_design, {"t": t[:3], "degree": 2}, [[1, 2, 4], [1, 0, 0], [1, 3, 9]]
    )
    probes.assert_returns(submission.poly_fit, {"t": t, "y": np.array([4.0, 1, 8, 5]), "degree": 1}, [1.5, 2])


def test_curves_example(submission):
    """error_curves handles a small example that can be checked by hand"""
    train = {"t_train": np.array([2.0, 0, 3, 1]), "y_train": np.array([4.0, 1, 8, 5])}
    case = {
        **train,
        "t_test": np.array([4.0, 5]),
        "y_test": np.array([9.5, 9.5]),
        "degrees": np.array([1, 0]),
    }
    probes.assert_returns(submission.error_curves, case, ([1.25, 6.25], [2, 25]), parts=PARTS)


@settings(max_examples=1)
@given(rng=strategies.generators())
def test_method(submission, rng):
    """poly_fit does not use the normal equations"""
    assert_fits_without_gram(submission.poly_fit, rng)


@settings(max_examples=1)
@given(problems=polynomial_sweeps())
def test_stable(submission, problems):
    """poly_fit loses no more digits than the condition number demands"""
    probes.assert_stable(submission.poly_fit, problems)


@settings(max_examples=1)
@given(case=curve_cases([2]))
def test_leak(submission, case):
    """No polynomial is fitted to the test points"""
    assert_only_scores_test_points(submission.error_curves, case)


@settings(max_examples=1)
@given(case=curve_cases([3, 1]))
def test_inputs(submission, case):
    """Leaves its arguments unchanged"""
    probes.assert_inputs_unchanged(submission.poly_design, {"t": case["t_train"], "degree": 2})
    probes.assert_inputs_unchanged(
        submission.poly_fit, {"t": case["t_train"], "y": case["y_train"], "degree": 2}
    )
    probes.assert_inputs_unchanged(submission.error_curves, case)
