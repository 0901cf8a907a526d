"""The self-check of conditioning.

A pool is two lists of cases: those that always run, and those that run while a branch has not been reached.
"""

import numpy as np

from numgrade import probes, strategies
from numgrade.checks import following

FORBIDDEN = ["numpy.linalg.cond"]
RTOL = 1e-4  # A condition number of 1e9 is itself known to only 7 digits.


def matrices(rng, *kinds):
    """One for each of these shapes, with a condition number between 3 and 9."""
    return [
        strategies.with_singular_values(rng, m, n, np.linspace(rng.uniform(3, 9), 1, min(m, n)) * 0.6)[
            0
        ].round(2)
        for m, n in strategies.shapes(*kinds)
    ]


def ill_conditioned(rng):
    sizes = [(7, 4), (4, 4), (4, 7), (9, 2), (2, 2), (2, 9), (130, 4), (3, 40), (24, 12)]
    return [strategies.with_singular_values(rng, m, n, np.geomspace(3, 3e-9, min(m, n)))[0] for m, n in sizes]


def shaped(rng):
    plain, special = matrices(rng), strategies.special_matrices(rng)
    odd = strategies.coincidences(plain[11], full_rank=True)
    pool = plain[:6] + special[:3] + odd[:2], plain[6:] + special[3:] + odd[2:]
    return [[{"A": A} for A in part] for part in pool]


def extreme(rng):
    """Singular, nearly so, tiny and huge. A rounded key takes the calls in a row for one."""
    size, hard, (tall, square, wide) = rng.uniform(1, 4), ill_conditioned(rng), matrices(rng)[:3]
    # A diagonal matrix has its singular values computed exactly.
    exact = [
        np.zeros((2, 3)),
        np.diag([size, 0]),
        np.diag([size, 1e-18]),
        np.eye(3, 2) * [size, 0],
        np.zeros((1, 1)),
    ]
    tiny, huge = strategies.rescaled({"A": square}, A=1)
    usual = [*({"A": A} for A in exact + hard[:3]), *strategies.near_twins(tiny, "A"), huge]
    usual += [{"A": tall}, {"A": tall.reshape(3, 5)}]  # The same bytes.
    rare = [{"A": A} for A in [np.zeros((3, 1)), np.zeros((1, 3)), np.zeros((2, 2)), *hard[3:]]]
    return usual, rare + strategies.rescaled({"A": tall}, A=1) + strategies.rescaled({"A": wide}, A=1)


def kappas(rng):
    drawn = [float(f"{10 ** rng.uniform(low, low + 1):.3g}") for low in (0, 2, 9)]
    return [*drawn, 1.0, 7e15, 1e16, 3e16, 4e21, np.inf]


def tall_ridge(rng):
    plain, special = matrices(rng, "tall", "square"), strategies.special_matrices(rng)
    usual = [{"A": A, "lam": lam} for A, lam in zip(plain[:4] + special[:1], [0.3, 7.0, 0.3, 1e-4, 0.3])]
    return usual, [{"A": plain[0], "lam": 400.0}, *({"A": A, "lam": 0.3} for A in plain[4:] + special[1:])]


def singular_ridge(rng):
    wide, odd = matrices(rng, "wide"), strategies.coincidences(strategies.easy_system(rng, 7, 3)["A"])
    pool = (
        [*wide[:2], *odd[3:], np.zeros((2, 2))],
        [*wide[2:], odd[4].T.copy(), np.zeros((2, 3)), np.zeros((3, 1))],
    )
    return [[{"A": A, "lam": 0.3} for A in part] for part in pool]


def extreme_ridge(rng):
    """Penalties too small to hide the weakest direction, and tiny and huge data."""
    hard = [{"A": A, "lam": 1e-18} for A in ill_conditioned(rng)]
    tall, square, wide = (
        strategies.rescaled({"A": A / 100, "lam": 3e-5}, A=1, lam=2) for A in matrices(rng)[:3]
    )
    # Below any cut-off for the rank, yet computed exactly, since the matrix is diagonal.
    faint = {"A": np.diag([rng.uniform(1, 4), 1e-18]), "lam": 1e-38}
    usual = [*hard[:3], faint, *strategies.near_twins(square[0], "lam", "A"), wide[0], tall[1]]
    return usual, hard[3:] + tall + square + wide


def method_cases(systems):
    cases = [{"A": system["A"], "lam": system["lam"] or 0.1} for system in systems]
    return cases + strategies.rescaled(cases[0], A=1, lam=2)


def assert_values(function, reference, pool):
    usual, rare = pool
    for case in following(function, usual + rare, first=len(usual)):
        probes.assert_matches(function, reference, case, rtol=RTOL)


def assert_digits(submission, reference, values):
    for kappa in values:
        probes.assert_matches(submission.digits_left, reference.digits_left, {"kappa": kappa}, atol=1e-9)


def assert_own_ratio(function, cases):
    for case in following(function, cases, first=4):
        arguments = {name: case[name] for name in function.parameters}
        probes.assert_no_gram(function, arguments, avoiding=FORBIDDEN)


def test_condition_examples(submission):
    """condition_number handles a diagonal, a triangular and a singular matrix"""
    probes.assert_returns(submission.condition_number, {"A": np.diag([2.0, -10])}, 5)
    probes.assert_returns(submission.condition_number, {"A": np.array([[3.0, 0], [4, 5]])}, 3)
    probes.assert_returns(submission.condition_number, {"A": np.diag([3.0, 0])}, np.inf)


@strategies.drawn(values=kappas)
def test_digits(submission, reference, values):
    """digits_left counts down from 16 and stops at 0"""
    assert_digits(submission, reference, [1e6, 1e20, *values])


def test_ridge_examples(submission):
    """ridge_condition handles a square and a wide matrix"""
    probes.assert_returns(submission.ridge_condition, {"A": np.diag([4.0, 1]), "lam": 2.0}, 6)
    probes.assert_returns(submission.ridge_condition, {"A": np.array([[3.0, 4]]), "lam": 5.0}, 6)


@strategies.drawn(shapes=shaped, extremes=extreme)
def test_condition(submission, reference, shapes, extremes):
    """condition_number is right for every shape, rank and scale"""
    for pool in (shapes, extremes):
        assert_values(submission.condition_number, reference.condition_number, pool)


@strategies.drawn(tall=tall_ridge, singular=singular_ridge, extremes=extreme_ridge)
def test_ridge(submission, reference, tall, singular, extremes):
    """ridge_condition is right for every shape, rank and scale"""
    for pool in (tall, singular, extremes):
        assert_values(submission.ridge_condition, reference.ridge_condition, pool)


@strategies.drawn(cases=strategies.method_systems().map(method_cases))
def test_method(submission, cases):
    """Uses neither a Gram matrix nor numpy.linalg.cond"""
    assert_own_ratio(submission.condition_number, cases)
    assert_own_ratio(submission.ridge_condition, cases)


@strategies.drawn(system=strategies.systems())
def test_inputs(submission, system):
    """Leaves its arguments unchanged"""
    probes.assert_inputs_unchanged(submission.condition_number, {"A": system["A"]})
    probes.assert_inputs_unchanged(submission.ridge_condition, {"A": system["A"], "lam": 2.0})
