"""The self-check of ridge_qr."""

import numpy as np
from hypothesis import given, settings

from numgrade import probes, strategies

FORBIDDEN = [
    "sklearn.*",
    "scipy.optimize.*",
    *(f"*.{name}" for name in ["lstsq", "pinv", "pinvh", "polyfit", "?gels*", "?gglse"]),
    *(f"*.{name}" for name in ["svd", "svds", "svdvals", "?gesvd", "?gesdd", "?gejsv"]),
    *(f"scipy.sparse.linalg.{name}" for name in ["lsqr", "lsmr", "cg*", "bicg*", "*gmres", "minres", "*qmr"]),
]


def test_small_examples(submission):
    """Solves small problems that can be checked by hand"""
    tall = {"A": np.array([[1.0, 0], [0, 2], [0, 0]]), "b": np.array([5.0, 8, 1]), "lam": 4.0}
    probes.assert_returns(submission.ridge_qr, tall, [1, 2])
    wide = {"A": np.array([[1.0, 2]]), "b": np.array([14.0]), "lam": 2.0}
    probes.assert_returns(submission.ridge_qr, wide, [2, 4])


def test_negative_lam(submission):
    """Raises ValueError for a negative lam"""
    probes.assert_rejects(submission.ridge_qr, {"A": np.eye(2), "b": np.ones(2), "lam": -0.5})


@settings(max_examples=1)
@given(cases=strategies.method_systems())
def test_method(submission, cases):
    """Uses neither the normal equations nor a ready-made solver"""
    for case in cases:
        probes.assert_no_gram(submission.ridge_qr, case)
    for case in cases:
        probes.assert_avoids(submission.ridge_qr, case, FORBIDDEN)


@settings(max_examples=1)
@given(problems=strategies.ridge_sweeps())
def test_stable(submission, problems):
    """Loses no more digits than the condition number demands"""
    probes.assert_stable(submission.ridge_qr, problems)


@given(system=strategies.systems(["tall"]))
def test_inputs(submission, system):
    """Leaves its arguments unchanged"""
    probes.assert_inputs_unchanged(submission.ridge_qr, {**system, "lam": 0.0})
