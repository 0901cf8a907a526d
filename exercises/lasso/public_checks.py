"""The self-check of lasso.

A pool is two lists of cases: those that always run, and those that run while a branch has not been reached.
"""

import numpy as np

from numgrade import probes, strategies
from numgrade.checks import fail, following, say

ACCURACY = {"rtol": 0, "atol": 1e-4}
SIGNS = np.kron([[1, 1], [1, -1]], np.kron([[1, 1], [1, -1]], [[1, 1], [1, -1]]))  # Orthogonal columns.


def planted(rng, X, beta, lam, pull=0.5):
    """A case whose minimiser is `beta`. A coefficient at zero feels `pull` of what it would take to move it."""
    pulls = np.where(beta, np.sign(beta), pull * (-1) ** np.arange(len(beta)))
    inverse, noise = np.linalg.pinv(X), rng.standard_normal(len(X))
    noise -= X @ inverse @ noise
    return {"X": X, "y": X @ beta + inverse.T @ pulls * lam / 2 + noise / np.linalg.norm(noise), "lam": lam}


def sparse(rng, p):
    return np.resize([1, 0, -1], p) * rng.uniform(0.5, 2, p).round(1)


def apart(rng):
    """Orthogonal columns of different lengths: one sweep is enough, whatever the stopping rule."""
    return SIGNS[:, [1, 2, 4]] * np.array([0.25, 1.2, 0.6]) * rng.uniform(0.9, 1.1, 3).round(2)


def threshold_numbers(rng):
    t = round(rng.uniform(0.5, 1), 2)
    return [{"z": z, "t": t} for z in (2.5, -2.5, 0.25, -0.25, t, 0.0)] + [
        {"z": z, "t": 0.0} for z in (-1.5, 0.0)
    ]


def threshold_arrays(rng):
    t = round(rng.uniform(0.5, 1), 2)
    z = np.array([0.3, -3.25, -t, 0, t + 1e-9, 4.5])
    arrays = [z, z.reshape(2, 3), z.reshape(3, 1, 2), z[1:2], z[1:2, None], z[[0, 3]]]
    return [{"z": array, "t": t} for array in arrays] + [{"z": z, "t": 0.0}]


def orthogonal(rng):
    """With a mild penalty, one that leaves a faint coefficient and little else, and one that leaves nothing."""
    X = apart(rng)
    cases = [
        planted(rng, X, sparse(rng, 3), 1.5),
        planted(rng, X, np.array([0, -0.02, 6e-4]), 12.0, pull=0.95),
    ]
    return [*cases, planted(rng, X, np.zeros(3), 12.0, pull=0.95), {**cases[0], "lam": 1e4}], []


def degenerate(rng):
    """Columns of zeros and of ones, a single column, a y of zeros, and calls in a row that differ in little."""
    X = apart(rng)
    ones = np.c_[np.ones(8), X[:, 1:]]
    mild, plain = (
        planted(rng, ones, sparse(rng, 3), 3.0),
        planted(rng, X, strategies.clear_of_zero(rng, 3), 0.0),
    )
    usual = [
        {**mild, "X": np.insert(ones, 1, 0, axis=1)},
        {**plain, "X": np.insert(X, [0, 3], 0, axis=1)},
        {**mild, "y": np.zeros(8)},
        planted(rng, X[:, :1], np.array([-1.3]), 3.0),
        mild,
        {**mild, "y": -mild["y"]},
        {**mild, "y": -mild["y"], "lam": 2.97},
        {**mild, "y": -mild["y"], "lam": 2.97, "X": ones[:, ::-1].copy()},
        plain,
        {**plain, "X": X * [1, 0, 1]},
    ]
    rare = planted(rng, X[:, :1], np.zeros(1), 3.0)
    return usual, [rare, planted(rng, SIGNS[:, 1:4] / 8**0.5, sparse(rng, 3), 3.0)]


def correlated(rng):
    """Iterations that are easy to stop too soon; then mildly correlated columns of every shape."""
    hard = strategies.hard_to_stop(rng)
    shaped = []
    for m, n in strategies.shapes("tall"):
        rows = np.linalg.qr(rng.standard_normal((m, n + 1)))[0]
        shaped.append(3 * (rows[:, 1:] + 0.6 * rows[:, :1]) * np.resize([0.7, 1.6, 1], n))
    cases = [planted(rng, X, sparse(rng, X.shape[1]), 5.0) for X in shaped]
    usual = [planted(rng, X, beta, 3.0) for X, beta in hard]
    return [cases[0], planted(rng, *hard[3], 0.0), *usual], cases[1:]


def assert_thresholds(submission, reference, cases):
    for case in cases:
        probes.assert_matches(submission.soft_threshold, reference.soft_threshold, case, atol=1e-12)


def assert_minimiser(lasso, case, beta):
    probes.assert_returns(lasso, case, beta, **ACCURACY)
    if beta.all():
        return
    got = probes.array_from(lasso, case, beta.shape)
    for j in np.flatnonzero((beta == 0) & (got != 0)):
        message = say("Coefficient %(j)s is %(value)s, but belongs at exactly 0.", j=j, value=f"{got[j]:.2g}")
        fail(lasso, case, message)


def assert_minimises(submission, reference, pool):
    usual, rare = pool
    for case in following(submission.lasso, usual + rare, first=len(usual)):
        assert_minimiser(submission.lasso, case, np.asarray(reference.lasso(**case)))


def assert_own_solver(lasso, pool):
    usual, rare = pool
    for case in following(lasso, usual[:2] + rare, first=1):
        probes.assert_avoids(lasso, case, ["sklearn.*"])


@strategies.drawn(numbers=threshold_numbers, arrays=threshold_arrays)
def test_threshold(submission, reference, numbers, arrays):
    """soft_threshold handles a number and an array"""
    probes.assert_returns(submission.soft_threshold, {"z": -3.0, "t": 1.0}, -2)
    probes.assert_returns(submission.soft_threshold, {"z": np.array([5.0, -0.5, -4]), "t": 2.0}, [3, 0, -2])
    assert_thresholds(submission, reference, numbers + arrays)


def test_example(submission):
    """lasso handles a small example that can be checked by hand"""
    X = np.array([[2.0, 0, 0], [0, 1, 0], [0, 0, 0], [0, 0, 0]])
    case = {"X": X, "y": np.array([5.0, 1, 3, 2]), "lam": 4.0}
    assert_minimiser(submission.lasso, case, np.array([2.0, 0, 0]))


@strategies.drawn(plain=orthogonal, odd=degenerate)
def test_orthogonal(submission, reference, plain, odd):
    """lasso is right for orthogonal columns, columns of ones and columns of zeros"""
    assert_minimises(submission, reference, plain)
    assert_minimises(submission, reference, odd)


@strategies.drawn(pool=correlated)
def test_correlated(submission, reference, pool):
    """lasso converges when the columns are correlated"""
    assert_minimises(submission, reference, pool)


@strategies.drawn(pool=correlated)
def test_method(submission, pool):
    """lasso does not use scikit-learn"""
    assert_own_solver(submission.lasso, pool)


@strategies.drawn(pool=orthogonal)
def test_inputs(submission, pool):
    """Leaves its arguments unchanged"""
    probes.assert_inputs_unchanged(submission.soft_threshold, {"z": np.array([2.0, -0.1]), "t": 0.5})
    probes.assert_inputs_unchanged(submission.lasso, pool[0][0])
