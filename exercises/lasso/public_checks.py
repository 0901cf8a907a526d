"""The self-check of lasso."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from numgrade import probes, strategies
from numgrade.checks import fail, say

ACCURACY = {"rtol": 0, "atol": 1e-4}


@st.composite
def solved(draw, lam):
    """A case and its minimiser. The minimiser is chosen first, with no coefficient close to joining or leaving."""
    rng, p = draw(strategies.generators()), draw(st.integers(3, 5))
    # Correlated enough to need a dozen sweeps, and with columns of different lengths.
    basis = np.linalg.qr(rng.standard_normal((p + 4, p + 1)))[0]
    X = (3 * (basis[:, 1:] + 0.6 * basis[:, :1]) * rng.uniform(0.7, 1.6, p)).round(2)
    signs = rng.permutation(np.r_[1, -1, 0, rng.integers(-1, 2, p - 3)])
    beta = signs * rng.uniform(0.5, 2, p).round(1)
    pull = np.where(signs, signs, rng.uniform(-0.6, 0.6, p))
    return {"X": X, "y": X @ beta + np.linalg.pinv(X).T @ pull * lam / 2, "lam": lam}, beta


def assert_exact_zeros(lasso, case, beta):
    probes.assert_returns(lasso, case, beta, **ACCURACY)
    got = probes.array_from(lasso, case, beta.shape)
    for j in np.flatnonzero((beta == 0) & (got != 0)):
        fail(
            lasso,
            case,
            say("Coefficient %(j)s is %(value)s, but belongs at exactly 0.", j=j, value=f"{got[j]:.2g}"),
        )


def test_threshold_examples(submission):
    """soft_threshold handles a number and an array"""
    probes.assert_returns(submission.soft_threshold, {"z": -3.0, "t": 1.0}, -2)
    probes.assert_returns(submission.soft_threshold, {"z": np.array([5.0, -0.5, -4]), "t": 2.0}, [3, 0, -2])


def test_example(submission):
    """lasso handles a small example that can be checked by hand"""
    X = np.array([[2.0, 0, 0], [0, 1, 0], [0, 0, 0], [0, 0, 0]])
    case = {"X": X, "y": np.array([5.0, 1, 3, 2]), "lam": 4.0}
    assert_exact_zeros(submission.lasso, case, np.array([2.0, 0, 0]))


@settings(max_examples=2)
@given(problem=solved(lam=3.0))
def test_correlated(submission, problem):
    """lasso converges when the columns are correlated"""
    assert_exact_zeros(submission.lasso, *problem)


@settings(max_examples=1)
@given(problem=solved(lam=3.0))
def test_method(submission, problem):
    """lasso does not use scikit-learn"""
    probes.assert_avoids(submission.lasso, problem[0], ["sklearn.*"])


@settings(max_examples=1)
@given(problem=solved(lam=3.0))
def test_inputs(submission, problem):
    """Leaves its arguments unchanged"""
    probes.assert_inputs_unchanged(submission.soft_threshold, {"z": np.array([2.0, -0.1]), "t": 0.5})
    probes.assert_inputs_unchanged(submission.lasso, problem[0])
