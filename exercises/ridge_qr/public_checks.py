"""The self-check of ridge_qr.

A pool is two lists of cases: those that always run, and those that run while a branch has not been reached.
"""

import numpy as np

from numgrade import probes, strategies
from numgrade.checks import following

FORBIDDEN = [
    "sklearn.*",
    "scipy.optimize.*",
    *(f"*.{name}" for name in ["lstsq", "pinv", "pinvh", "polyfit", "?gels*", "?gglse"]),
    *(f"*.{name}" for name in ["svd", "svds", "svdvals", "?gesvd", "?gesdd", "?gejsv"]),
    *(f"scipy.sparse.linalg.{name}" for name in ["lsqr", "lsmr", "cg*", "bicg*", "*gmres", "minres", "*qmr"]),
]
RTOL = 1e-4  # Lost digits are the stability check's business, and are charged there alone.


def case_of(rng, A, lam):
    return {"A": A, "b": strategies.clear_of_zero(rng, len(A)), "lam": lam}


def matrices(rng, *kinds):
    """One of each shape. The first has columns that pivoting moves round in a cycle."""
    shaped = [strategies.easy_system(rng, *shape)["A"] for shape in strategies.shapes(*kinds)]
    return [shaped[0] * [1, 0.25, 4], *shaped[1:]]


def unpenalised(rng):
    shaped = matrices(rng, "tall", "square")
    odd = strategies.coincidences(strategies.easy_system(rng, 7, 3)["A"], full_rank=True)
    special = strategies.special_matrices(rng)
    pool = shaped[:4] + odd[:2] + special[2:3], odd[2:] + special + shaped[4:]
    return [[case_of(rng, A, 0.0) for A in matrices] for matrices in pool]


def penalised(rng):
    shaped = matrices(rng)
    odd = strategies.coincidences(strategies.easy_system(rng, 7, 3)["A"])
    usual = [case_of(rng, A, lam) for A, lam in zip(shaped[:6] + odd[3:], [0.3, 40.0, 2.5, 0.25] * 2)]
    tall = usual[0]
    usual += [{**tall, "A": 0 * tall["A"]}, {**tall, "b": 0 * tall["b"]}]
    others = shaped[6:] + odd[:3] + [A.T.copy() for A in odd[3:]] + strategies.special_matrices(rng)
    rare = [case_of(rng, A, 2.5) for A in others] + [{**tall, "lam": lam} for lam in (1e-9, 1.0, 1e6)]
    return usual, rare


def scaled(rng):
    """Huge data, and tiny ones that lie below even ε. A rounded key takes the calls in a row for one."""
    tall, square, wide = (
        strategies.rescaled(case_of(rng, A / 100, lam / 1e4), A=1, b=1, lam=2)
        for A, lam in zip(matrices(rng), [20.0, 0.0, 2.5])
    )
    return [*strategies.near_twins(tall[0], "b", "lam", "A"), square[0], wide[0], tall[1]], square[1:] + wide[
        1:
    ]


def method_cases():
    """Also in tiny units, where a guard with a fixed threshold falls back on something else."""
    return strategies.method_systems().map(
        lambda cases: cases + strategies.rescaled(cases[0], A=1, b=1, lam=2)
    )


def assert_solves(submission, reference, pool):
    usual, rare = pool
    for case in following(submission.ridge_qr, usual + rare, first=len(usual)):
        probes.assert_matches(submission.ridge_qr, reference.ridge_qr, case, rtol=RTOL)


def assert_keeps_tiny_solution(submission, reference, case):
    tiny = strategies.rescaled(case, b=1)[0]
    probes.assert_matches(submission.ridge_qr, reference.ridge_qr, tiny, rtol=RTOL, atol=RTOL * 1e-15)


def assert_rejects_negative_lam(ridge_qr):
    tall = {"A": np.array([[3.0], [4]]), "b": np.ones(2), "lam": -1.0}
    wide = {"A": np.array([[3.0, 4]]), "b": np.ones(1), "lam": -0.5}
    for case in (tall, wide, strategies.rescaled(tall, A=1, b=1, lam=2)[0]):
        probes.assert_rejects(ridge_qr, case)


def assert_by_qr(ridge_qr, cases):
    for case in following(ridge_qr, cases, first=4):
        probes.assert_no_gram(ridge_qr, case, avoiding=FORBIDDEN)


def assert_keeps_digits(ridge_qr, problems):
    probes.assert_stable(ridge_qr, following(ridge_qr, problems, first=11))


def test_small_examples(submission):
    """Solves small problems that can be checked by hand"""
    tall = {"A": np.array([[1.0, 0], [0, 2], [0, 0]]), "b": np.array([5.0, 8, 1]), "lam": 4.0}
    probes.assert_returns(submission.ridge_qr, tall, [1, 2])
    wide = {"A": np.array([[1.0, 2]]), "b": np.array([14.0]), "lam": 2.0}
    probes.assert_returns(submission.ridge_qr, wide, [2, 4])


@strategies.drawn(plain=unpenalised, ridge=penalised, units=scaled)
def test_values(submission, reference, plain, ridge, units):
    """Is right for every shape, rank and scale"""
    for pool in (plain, ridge, units):
        assert_solves(submission, reference, pool)
    assert_keeps_tiny_solution(submission, reference, ridge[0][0])


def test_negative_lam(submission):
    """Raises ValueError for a negative lam"""
    assert_rejects_negative_lam(submission.ridge_qr)


@strategies.drawn(cases=method_cases())
def test_method(submission, cases):
    """Uses neither the normal equations nor a ready-made solver"""
    assert_by_qr(submission.ridge_qr, cases)


@strategies.drawn(problems=strategies.ridge_sweeps())
def test_stable(submission, problems):
    """Loses no more digits than the condition number demands"""
    assert_keeps_digits(submission.ridge_qr, problems)


@strategies.drawn(system=strategies.systems(["tall"]))
def test_inputs(submission, system):
    """Leaves its arguments unchanged"""
    probes.assert_inputs_unchanged(submission.ridge_qr, {**system, "lam": 0.0})
