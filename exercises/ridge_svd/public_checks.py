"""The self-check of ridge_svd."""

import numpy as np
from hypothesis import given, settings

from numgrade import probes, strategies

FORBIDDEN = ["sklearn.*", "*.lstsq", "*.pinv", "*.pinvh", "*.?gels*"]
SVD = ["*.svd", "*.svdvals", "*.svds", "*.?gesvd", "*.?gesdd"]


def as_path(system):
    """A path of three lambdas; of one, for square systems without a penalty of their own."""
    steps = [1] if system["A"].shape == (6, 6) and not system["lam"] else [1, 0.5, 3]
    return {"A": system["A"], "b": system["b"], "lams": (system["lam"] or 0.1) * np.array(steps)}


def path_problems(problems):
    """Those with a penalty, each as a path of one lambda."""
    cases = [({"A": p.case["A"], "b": p.case["b"], "lams": np.array([p.case["lam"]])}, p) for p in problems]
    return [probes.Problem(case, [p.exact], p.kappa) for case, p in cases if p.case["lam"] > 0]


def test_factors_examples(submission):
    """filter_factors handles small examples, with a zero singular value"""
    probes.assert_returns(submission.filter_factors, {"s": np.array([4.0, 1, 0]), "lam": 4.0}, [0.2, 0.2, 0])
    probes.assert_returns(submission.filter_factors, {"s": np.array([2.0, 0]), "lam": 0.0}, [0.5, 0])


def test_path_example(submission):
    """ridge_path handles a small wide example that can be checked by hand"""
    case = {"A": np.array([[1.0, 2]]), "b": np.array([42.0]), "lams": np.array([2.0, 9, 1])}
    probes.assert_returns(submission.ridge_path, case, [[6, 12], [3, 6], [7, 14]])


@settings(max_examples=1)
@given(systems=strategies.method_systems())
def test_method(submission, systems):
    """ridge_path uses one SVD at most, no normal equations and no ready-made solver"""
    for case in map(as_path, systems):
        probes.assert_no_gram(submission.ridge_path, case)
        probes.assert_avoids(submission.ridge_path, case, FORBIDDEN)
        probes.assert_at_most(submission.ridge_path, case, SVD, calls=1)


@settings(max_examples=1)
@given(problems=strategies.ridge_sweeps())
def test_stable(submission, problems):
    """ridge_path loses no more digits than the condition number demands"""
    probes.assert_stable(submission.ridge_path, path_problems(problems))


@settings(max_examples=1)
@given(system=strategies.systems())
def test_inputs(submission, system):
    """Leaves its arguments unchanged"""
    probes.assert_inputs_unchanged(submission.filter_factors, {"s": np.array([3.0, 0]), "lam": 1.0})
    probes.assert_inputs_unchanged(submission.ridge_path, as_path({**system, "lam": 2.0}))
