"""The self-check of overfitting.

A pool is two lists of cases: those that always run, and those that run while a branch has not been reached.
"""

import itertools

import numpy as np
from numpy.polynomial.polynomial import polyval

from numgrade import probes, strategies
from numgrade.checks import following

PARTS = ("train_mse", "test_mse")
RTOL = 1e-4  # Lost digits are the stability checks' business, and are charged there alone.
LISTS = strategies.awkward_lists([0, 2, 3])


def spread_points(rng, n, low, high):
    """Distinct, well apart and in no order."""
    places = np.roll(np.arange(n), n // 2) + rng.uniform(0.2, 0.8, n)
    return low + (high - low) * (places / n).round(3)


def fit_case(rng, t, degree):
    return {"t": t.round(3), "y": strategies.clear_of_zero(rng, len(t)), "degree": degree}


def designs(rng):
    t = spread_points(rng, 4, -2, 2.5).round(2)
    usual = [(t, 2), (t, 0), (t[:1], 3), (np.r_[t[:2], 0, t[0]], 3), (t, 1), (t[::-1].copy(), 1), (t[:2], 12)]
    rare = [(t[:1], 0), (np.arange(5.0), 4), (spread_points(rng, 130, -1, 1), 2), (t * 100, 5)]
    return [[{"t": t, "degree": degree} for t, degree in part] for part in (usual, rare)]


def fits(rng):
    """Low degrees, as few points as will do, repeats, an outlier, and calls in a row that differ in little."""
    t = spread_points(rng, 7, -1, 2.5)
    case = fit_case(rng, t, 2)
    usual = [
        *strategies.near_twins(case, "y", "t"),
        *({**case, "degree": degree} for degree in (0, 1, 3)),
        fit_case(rng, t[:3], 2),
        fit_case(rng, t[:1], 0),
        fit_case(rng, t[[0, 0, 0]], 0),
        fit_case(rng, np.r_[t[[0, 3, 0, 0, 5]], 0], 2),
        fit_case(rng, spread_points(rng, 7, 10, 30), 1),
        {**case, "y": case["y"] / 1e5},
        {
            **fit_case(rng, spread_points(rng, 20, -1, 1), 1),
            "y": np.r_[500, strategies.clear_of_zero(rng, 19)],
        },
    ]
    sizes = [(2, 1), (5, 4), (9, 5), (12, 8), (130, 1), (130, 3)]
    rare = [fit_case(rng, spread_points(rng, n, -1, 1.2), degree) for n, degree in sizes]
    return usual, [*rare, fit_case(rng, np.linspace(-1, 1, 5), 2), fit_case(rng, np.arange(6.0), 2)]


def curve_case(rng, degrees, n_train=9, n_test=6, low=-1, high=2):
    t_train, t_test = (spread_points(rng, n, low, high).round(4) for n in (n_train, n_test))
    y_train, y_test = ((np.sin(2 * t) + rng.normal(1, 0.3, len(t))).round(2) for t in (t_train, t_test))
    return {
        "t_train": t_train,
        "y_train": y_train,
        "t_test": t_test,
        "y_test": y_test,
        "degrees": np.array(degrees),
    }


def curves(rng):
    """Every kind of list, few and repeated points, outliers, and calls in a row that differ in little."""
    case, many = curve_case(rng, LISTS[0]), curve_case(rng, [1], 20, 20)
    many["y_train"][3], many["y_test"][5] = 300, -200
    train, test = [0, 2, 0, 4, 5, 0, 7], [1, 3, 1, 1]
    repeats = {name: case[name][train if "train" in name else test] for name in list(case)[:4]}
    usual = [
        *strategies.near_twins(case, "y_test", "t_test", "y_train", "t_train"),
        *({**case, "degrees": degrees} for degrees in LISTS[1:3]),
        {**case, **repeats},
        {**case, "t_test": np.r_[case["t_train"][:4], -2, 3]},
        curve_case(rng, [3, 1], n_train=4, n_test=1),
        {**case, "t_test": 20 * case["t_test"]},  # Errors in the millions.
        many,
    ]
    rare = [{**case, "degrees": np.array(degrees)} for degrees in [*LISTS[3:], [0], [1], [0, 1, 2], [5, 4]]]
    return usual, [*rare, curve_case(rng, [0], 1, 2), curve_case(rng, [2, 1], 130, 140)]


def high_degrees(rng):
    return [curve_case(rng, [9, 3, 10], 40, 12, 0, 1)], []


def method_cases(rng):
    """Cases for error_curves, each with the matrices whose Gram matrix its highest degree might form."""
    sizes = [
        (12, [2, 5, 3], -1, 1.5),
        (9, [2], -1, 1.5),
        (20, [8], 0, 1),
        (7, [6], -1, 1.5),
        (9, [1], -1, 1.5),
    ]
    sizes += [(9, [3, 1], -1, 1.5), (130, [6, 2], -1, 1.5), (130, [2], -1, 1.5), (12, range(7), -1, 1.5)]
    cases = [curve_case(rng, degrees, n, 6, low, high) for n, degrees, low, high in sizes]
    return [(case, strategies.polynomial_bases(case["t_train"], max(case["degrees"]))) for case in cases]


def polynomial_sweeps(rng):
    """Points that lie exactly on a polynomial, from κ of a few hundred to below 1e10."""
    # Points, degree, and their range. Close points make even a straight line ill conditioned.
    usual = [(30, 4, 0, 1), (7, 6, 0, 1), (30, 8, 0, 1), (11, 10, 0, 1), (30, 12, 0, 1), (9, 1, 1, 1 + 1e-6)]
    usual += [(9, 2, 1, 1.001), (12, 5, 0, 50)]
    rare = [(2, 1, 1, 1 + 1e-6), (9, 3, 1, 1.02), (130, 9, 0, 1), (130, 2, 1, 1.001), (12, 5, 1, 2)]
    problems = []
    for n, degree, low, high in usual + rare:
        t, coef = spread_points(rng, n, low, high), strategies.clear_of_zero(rng, degree + 1)
        kappa = np.linalg.cond(strategies.polynomial_bases(t, degree)[0])
        problems.append(probes.Problem({"t": t, "y": polyval(t, coef), "degree": degree}, coef, kappa))
    return problems


def leak_cases(rng):
    """Ordinary cases, and those in whose tails alone a leak may act. Each has one degree."""
    usual = [curve_case(rng, [degree]) for degree in (2, 1, 0, 3)]
    outlier, far, shared = curve_case(rng, [1], n_train=30), curve_case(rng, [3]), curve_case(rng, [2])
    outlier["y_train"][4], shared["t_test"][:3] = 300, shared["t_train"][:3]
    far["t_test"][0], far["y_test"][1:3] = 12, [-20, 20]  # Other points set the range that it leaves.
    far["y_train"] += (3 * far["t_train"] ** 3).round(2)
    return usual, [shared, far, outlier, curve_case(rng, [3], n_train=4)]


def assert_values(function, reference, pool, **options):
    usual, rare = pool
    for case in following(function, usual + rare, first=len(usual)):
        probes.assert_matches(function, reference, case, **options)


def assert_designs(submission, reference, pool):
    assert_values(submission.poly_design, reference.poly_design, pool, atol=0)


def assert_fits(submission, reference, pool):
    assert_values(submission.poly_fit, reference.poly_fit, pool, rtol=RTOL)


def assert_curves(submission, reference, pool):
    assert_values(submission.error_curves, reference.error_curves, pool, rtol=RTOL, atol=1e-9, parts=PARTS)


def assert_fits_without_gram(poly_fit, cases):
    for case, bases in following(poly_fit, cases, first=3):
        fit = {"t": case["t_train"], "y": case["y_train"], "degree": int(max(case["degrees"]))}
        probes.assert_no_gram(poly_fit, fit, of={"V": bases}, inside_sklearn=True)


def assert_curves_without_gram(error_curves, cases):
    for case, bases in following(error_curves, cases, first=2):
        probes.assert_no_gram(error_curves, case, of={"V": bases}, inside_sklearn=True)


def assert_keeps_digits(poly_fit, problems):
    probes.assert_stable(poly_fit, following(poly_fit, problems, first=8))


def assert_only_scores_test_points(submission, reference, cases):
    error_curves, (usual, tails) = submission.error_curves, cases
    suspects = probes.suspect_cases(error_curves, reference.error_curves, tails, most=2)
    for case in itertools.chain(suspects, following(error_curves, usual, first=1)):
        train_mse, test_mse = (probes.array_from(error_curves, case, (1,), part=[i]) for i in (0, 1))
        if train_mse == test_mse:  # One error returned twice is a slip, and nothing was learned from it.
            assert_curves(submission, reference, ([case], []))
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


@strategies.drawn(matrices=designs, coefficients=fits)
def test_fits(submission, reference, matrices, coefficients):
    """poly_design and poly_fit are right for any degree, and for few or repeated points"""
    assert_designs(submission, reference, matrices)
    assert_fits(submission, reference, coefficients)


@strategies.drawn(pool=curves, high=high_degrees)
def test_curves(submission, reference, pool, high):
    """error_curves is right for any list of degrees, and for few or repeated points"""
    assert_curves(submission, reference, pool)
    assert_curves(submission, reference, high)


@strategies.drawn(cases=method_cases)
def test_method(submission, cases):
    """Neither poly_fit nor error_curves uses the normal equations"""
    assert_fits_without_gram(submission.poly_fit, cases)
    assert_curves_without_gram(submission.error_curves, cases)


@strategies.drawn(problems=polynomial_sweeps)
def test_stable(submission, problems):
    """poly_fit loses no more digits than the condition number demands"""
    assert_keeps_digits(submission.poly_fit, problems)


@strategies.drawn(cases=leak_cases)
def test_leak(submission, reference, cases):
    """No polynomial is fitted to the test points"""
    assert_only_scores_test_points(submission, reference, cases)


@strategies.drawn(case=lambda rng: curve_case(rng, LISTS[0]))
def test_inputs(submission, case):
    """Leaves its arguments unchanged"""
    t, y = case["t_train"], case["y_train"]
    probes.assert_inputs_unchanged(submission.poly_design, {"t": t, "degree": 2})
    probes.assert_inputs_unchanged(submission.poly_fit, {"t": t, "y": y, "degree": 2})
    probes.assert_inputs_unchanged(submission.error_curves, case)
